"""A compiled path for trees, forests and boosting, and their exact Shapley values.

It gives the model's own predictions, only sooner, so the rest can be read without it.
"""
