"""Claims about random quantities: exact on small probability spaces, enclosed or simulated else."""
