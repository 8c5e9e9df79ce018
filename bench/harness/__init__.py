"""Running, timing and checking compiles, and printing the results."""
