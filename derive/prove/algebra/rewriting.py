"""Reducing a normal form by the rules that equations have given, at any depth."""

from collections.abc import Callable, Iterator
from itertools import permutations

from derive.prove.algebra import matrices, sums, words
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.opaque import is_average, is_number
from derive.prove.algebra.polynomial import (
    ONE,
    Atom,
    Kind,
    Monomial,
    Poly,
    Undefined,
    Word,
    merged,
    partition,
    quotient,
)
from derive.prove.algebra.quantified import Quantified


class Rewriter:
    """`meet` hears of each atom before it is reduced, so that rules about it can be made then."""

    def __init__(self, algebra: Algebra, meet: Callable[[Atom], None]) -> None:
        self._algebra = algebra
        self._meet = meet
        self.word_rules: dict[Word, Matrix] = {}
        self.scalar_rules: dict[Monomial, Poly] = {}
        self.two_valued: list[tuple[Quantified, Poly, Poly]] = []
        self.cut_sizes: set[Poly] = set()  # sums over these may hide a rule about one index
        self.disagreements: list[Poly] = []  # between two ways to reduce one atom; each is zero
        self._reduced: dict[Atom, Poly] = {}
        self._open: set[Atom] = set()

    def forget(self) -> None:
        self._reduced = {}

    def reduce(self, poly: Poly) -> Poly:
        while True:
            memory = self._reduced
            poly = self._reduce(poly)
            if memory is self._reduced:
                return poly

    def _reduce(self, poly: Poly) -> Poly:
        while True:
            poly = self._algebra.map_atoms(poly, self._atom)
            if not self.scalar_rules and not self.two_valued:
                return poly
            changed = Poly.sum(self._monomial(part).scaled(own) for part, own in poly)
            if changed == poly:
                return poly
            self._algebra.spend(len(changed))
            poly = changed

    def _monomial(self, monomial: Monomial) -> Poly:
        for pattern, value in self.scalar_rules.items():
            if len(pattern) > 1 or pattern[0][1] != 1:
                rest = quotient(monomial, pattern)
                if rest is not None:
                    return self._algebra.mul(Poly.of(1, rest), value)
        poly = Poly.of(1, monomial)
        return self._interpolated(poly) if all(map(is_number, poly.atoms)) else poly

    def _interpolated(self, poly: Poly) -> Poly:
        """Any function of a quantity that has two values is linear in it."""
        algebra = self._algebra
        for fact, first, second in self.two_valued:
            for atom in sorted(
                part for part in poly.parts if part.kind in (Kind.SYMBOL, Kind.PATH)
            ):
                instances = fact.instances(algebra, atom) if fact.indices else [fact.poly]
                if atom.poly not in instances or not atom.free <= poly.free or poly.linear_in(atom):
                    continue
                try:
                    at_first, at_second = (self._with(poly, atom, v) for v in (first, second))
                except Undefined:
                    continue
                if atom not in (at_first + at_second).parts:
                    share = algebra.mul(atom.poly - first, algebra.power(second - first, -1))
                    return at_first + algebra.mul(share, at_second - at_first)
        return poly

    def _with(self, poly: Poly, atom: Atom, value: Poly) -> Poly:
        def replaced(other: Atom) -> Poly:
            if other == atom or atom not in other.parts or is_average(other):
                return value if other == atom else other.poly
            if any(map(is_average, other.word)) or not atom.free.isdisjoint(other.bound):
                return other.poly
            return self._algebra.rebuilt(other, lambda part: self._with(part, atom, value))

        return self._algebra.map_atoms(poly, replaced)

    def _atom(self, atom: Atom) -> Poly:
        if atom in self._open or atom.kind == Kind.INDEX:
            return atom.poly
        if atom in self._reduced:
            return self._reduced[atom]
        self._algebra.spend(1)
        memory = self._reduced
        self._open.add(atom)
        try:
            memory[atom] = self._replacement(atom)
        finally:
            self._open.discard(atom)
        return memory[atom]

    def _with_reduced_parts(self, atom: Atom) -> Poly:
        if not atom.word:
            return self._algebra.rebuilt(atom, self._reduce)
        if not any(letter.args for letter in atom.word):
            return atom.poly
        # Subscripts are left alone, to stay within their ranges.
        return self._algebra.rebuilt(atom, lambda p: p if p in atom.args else self._reduce(p))

    def _replacement(self, atom: Atom) -> Poly:
        pattern = ((atom, 1),)
        if pattern in self.scalar_rules:
            return self._reduce(self.scalar_rules[pattern])
        rebuilt = self._with_reduced_parts(atom)
        if rebuilt is not atom.poly and rebuilt not in (
            self._algebra.settled(atom.poly),
            atom.poly,
        ):
            return self._reduce(rebuilt)
        self._open.discard(atom)  # the rules that are made now must see it reduced
        self._meet(atom)
        self._open.add(atom)
        if pattern in self.scalar_rules:
            return self._reduce(self.scalar_rules[pattern])
        results = []
        for step in self._steps(atom):
            result = self._reduce(step)
            if self._open.isdisjoint(result.parts):
                results.append(result)
                if atom.kind != Kind.TRACE:
                    break
        self.disagreements += [other - results[0] for other in results if other != results[0]]
        return min(results, key=len, default=atom.poly)

    def _steps(self, atom: Atom) -> Iterator[Poly]:
        """The values that one use of a rule gives the atom."""
        if atom.kind == Kind.SUM:
            yield from self._weighted_steps(atom)
        elif atom.kind == Kind.PATH:
            row, column = atom.args
            ways = [(1, atom.word), *([words.transposed(atom.word)] if row == column else [])]
            for sign, word in ways:
                if matrix := self.rewritten(word):
                    yield matrices.at(self._algebra, matrix, row, column).scaled(sign)
        elif atom.kind == Kind.TRACE:
            yield from self._trace_steps(atom.word)
        if atom.word and self.cut_sizes:
            yield from self._local_steps(atom)

    def rewritten(self, word: Word, *, anywhere: bool = True) -> Matrix | None:
        if self.word_rules:
            for start in range(len(word) if anywhere else 1):
                for end in range(start + 1, len(word) + 1):
                    if value := self.word_rules.get(word[start:end]):
                        return matrices.between(self._algebra, word[:start], value, word[end:])
        return None

    def _local_steps(self, atom: Atom) -> Iterator[Poly]:
        """Opens a contraction, for a rule such as z_i² = z_i to act inside z'z."""
        for place in words.joints(atom):
            is_closed = atom.kind == Kind.TRACE or atom.args[0] == atom.args[1] == ONE
            if is_closed and atom.word[place].rows in self.cut_sizes:
                (index,), pieces = words.cut(self._algebra, atom, [place])
                body = self._algebra.product(pieces)
                # One name for each size, so that the instances of rules are made only once.
                (name,) = self._algebra.dummies([index], body)
                body = self._algebra.renamed(body, [index], [name])
                reduced = self._reduce(body)
                if reduced != body:
                    yield sums.total(self._algebra, name, reduced)

    def _weighted_steps(self, atom: Atom) -> Iterator[Poly]:
        """Reads Σ_k A_ik w_k B_kj as A diag(w) B, where a rule has such a weight."""
        if not any(matrices.is_weight(letter) for word in self.word_rules for letter in word):
            return
        ((monomial, _),) = atom.args[0]
        for index in atom.bound:
            fixed, varying = partition(monomial, index)
            others = [other for other in atom.bound if other != index]
            for value in (
                *self._weighted_paths(index, varying),
                *self._weighted_loops(index, varying),
            ):
                yield sums.totals(
                    self._algebra, others, self._algebra.mul(Poly.of(1, fixed), value)
                )

    def _weighted_paths(self, index: Atom, monomial: Monomial) -> Iterator[Poly]:
        ends = [
            (atom, way)
            for atom, exponent in monomial
            if (way := words.arm(atom, index)) and index.args == (ONE, way.word[0].rows)
            for _ in range(min(int(exponent), 2))
        ]
        for (first, left), (second, right) in dict.fromkeys(permutations(ends, 2)):
            if rest := merged(monomial, merged(((first, -1),), ((second, -1),))):
                weight = matrices.weight(self._algebra, index, Poly.of(1, rest))
                sign, word = words.joined(left, right, weight)
                if matrix := self.rewritten(word):
                    yield matrices.at(self._algebra, matrix, left.far, right.far).scaled(sign)

    def _weighted_loops(self, index: Atom, monomial: Monomial) -> Iterator[Poly]:
        for atom, exponent in monomial:
            rest = merged(monomial, ((atom, -1),))
            if exponent >= 1 and rest and words.is_loop(atom, index):
                weight = matrices.weight(self._algebra, index, Poly.of(1, rest))
                yield from self._trace_steps((*atom.word, weight))

    def _trace_steps(self, cycle: Word) -> Iterator[Poly]:
        for sign, word in dict.fromkeys(words.rotations(cycle)):
            if matrix := self.rewritten(word, anywhere=False):
                yield matrices.trace(self._algebra, matrix).scaled(sign)
