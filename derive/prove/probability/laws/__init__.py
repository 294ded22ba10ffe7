"""The named laws, each with its support, density, distribution function and moments."""
