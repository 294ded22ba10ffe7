"""The seeded fuzzers. Each draws one case from a random source, and raises if it finds a fault."""

from tests.fuzz.counterexamples import counterexamples
from tests.fuzz.documents import documents
from tests.fuzz.round_trip import round_trip
from tests.fuzz.soundness import mutants, proofs, rules
from tests.fuzz.variants import variants

# For each: the cases of the quick run among the tests, and those of a long run.
CASES = {
    round_trip: (600, 150_000),
    documents: (600, 50_000),
    rules: (20, 8_000),
    proofs: (20, 2_000),
    mutants: (20, 4_000),
    variants: (20, 2_000),
    counterexamples: (20, 3_000),
}
