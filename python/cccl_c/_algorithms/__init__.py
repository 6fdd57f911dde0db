"""One module for each algorithm: its description, its function and its plan."""
