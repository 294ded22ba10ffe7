"""Fuzzers. `python -m tests.fuzz` makes a long run, and docs/verdicts.md says what each checks."""
