"""Checks of what users pass in: single arguments, seeds, periods, tables and prices."""
