"""How each operation is evaluated, in tables by subject."""
