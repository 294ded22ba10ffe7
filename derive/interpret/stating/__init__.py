"""What a given does to a scope."""
