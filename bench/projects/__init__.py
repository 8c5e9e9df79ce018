"""The code that gets compiled, as lists of compile commands."""
