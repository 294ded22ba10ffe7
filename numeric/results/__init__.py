"""Direct simulations of the standard results: each draws data, fits, and measures."""
