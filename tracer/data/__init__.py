"""A user's table becomes a checked Dataset, with notes on what was done to it."""
