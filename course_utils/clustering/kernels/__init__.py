"""What exists only for speed: the compiled loops, their memory, and how threads share them.

The algorithms themselves are in the folder above, and can be read without this one.
"""
