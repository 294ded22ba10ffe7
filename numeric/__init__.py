"""The empirical side: evaluates and simulates claims, with no symbolic algebra."""
