"""A checker for mathematical derivations."""
