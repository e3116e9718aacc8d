"""Running submissions and scoring them."""
