"""Features, targets, weights and clusters as users give them, checked and lined up."""
