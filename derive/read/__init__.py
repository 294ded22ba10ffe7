"""From a document to formulas with their places, and from a formula to a syntax tree."""
