"""The stops of the tour. Each module has `STOPS`."""
