"""How each piece of algebra and calculus becomes a term."""
