"""Definite integrals and antiderivatives."""
