"""One module a scenario, each with a function `run(session)`."""
