"""What the workflows share about prices: returns, their cleaning, correlation and backtests."""
