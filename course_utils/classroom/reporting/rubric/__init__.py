"""Marking written answers in a spreadsheet, criterion by criterion."""
