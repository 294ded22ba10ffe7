"""Whether a relation that does not hold is a slip."""
