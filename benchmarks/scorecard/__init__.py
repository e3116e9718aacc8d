"""How right the default answers are, beside other methods on the same data."""
