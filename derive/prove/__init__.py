"""The symbolic side: a normal form, and tables of rules by subject."""
