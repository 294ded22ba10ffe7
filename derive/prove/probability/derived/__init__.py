"""The law of a term, from the laws of its symbols."""
