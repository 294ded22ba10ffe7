"""Properties of matrices, and the scalar inequalities that follow from them."""
