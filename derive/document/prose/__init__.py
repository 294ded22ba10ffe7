"""What the words around a formula say, and what goes without saying."""
