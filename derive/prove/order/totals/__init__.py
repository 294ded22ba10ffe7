"""Methods for an inequality between sums, inner products, integrals and expectations."""
