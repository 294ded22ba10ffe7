"""How averages, laws and densities become terms."""
