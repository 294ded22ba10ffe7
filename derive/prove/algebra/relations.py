"""The equations that hold: those given and those of inverses, closed by a bounded completion."""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import combinations, count

from flint import fmpz_mpoly_ctx, fmpz_mpoly_vec

from derive.prove.algebra import inverses, matrices, orienting, patterns, powers, special
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.determinants import determinant
from derive.prove.algebra.fractions import Ring, numerator, primitive
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.opaque import packed, unpacked
from derive.prove.algebra.polynomial import ONE, Atom, Letter, Poly, Word
from derive.prove.algebra.quantified import Quantified
from derive.prove.algebra.rewriting import Rewriter
from derive.terms.ops import Op
from derive.terms.term import Symbol

_LONGEST_OVERLAP = 12
_MOST_OVERLAPS = 300
_MOST_RULES = 80
_LARGEST_EQUATION = 40  # terms; a longer consequence is not worth a rule
_GROEBNER_LIMITS = (60, 400, 200)  # basis size, terms of a member, bits of a coefficient


class Relations:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self.rewriter = Rewriter(algebra, self._meet)
        self._quantified: list[Quantified] = []
        self._met: set[Atom] = set()
        self._inverses: list[Letter] = []
        self._tried: set[Letter | Word] = set()
        self._scalar_equations: list[Poly] = []
        self._overlaps: list[tuple[int, int, Word, Word, int]] = []
        self._order = count()
        self._overlaps_left = _MOST_OVERLAPS

    def add_all(self, equations: list[tuple[tuple[Atom, ...], Matrix]]) -> None:
        """Matrices that are zero at all those indices. Twice, as later ones reduce earlier."""
        plain = []
        for indices, zero in equations:
            indices, zero = self._absorbed(indices, zero)
            if indices:
                self._add_quantified(indices, zero)
            else:
                plain.append(zero)
        plain.sort(key=lambda zero: (zero.rows == zero.columns == ONE, len(zero.entries.parts)))
        for zero in plain * (2 if len(plain) > 1 else 1):
            self._add_given(zero)

    def _absorbed(self, indices: tuple[Atom, ...], zero: Matrix) -> tuple[tuple[Atom, ...], Matrix]:
        """An equation for all i in 1..n as one between matrices, if that has a word to replace."""
        axes = [axis for axis in (zero.row, zero.column) if axis.poly != ONE]
        sides = [*axes, *indices]
        if (
            not indices
            or len(sides) > 2
            or any(i.args[0] != ONE or i.free & set(sides) != {i} for i in indices)
        ):
            return indices, zero
        whole = Matrix(zero.entries, *(*sides, self._algebra.index(ONE, ONE))[:2])
        return ((), whole) if orienting.word_rule(self._algebra, whole) else (indices, zero)

    def _add_quantified(self, indices: tuple[Atom, ...], zero: Matrix) -> None:
        self._quantified.append(Quantified(indices, packed(self._algebra, zero)))
        self.rewriter.cut_sizes.update(index.args[1] for index in indices)
        self._met.clear()
        self.rewriter.forget()

    def _add_given(self, zero: Matrix) -> None:
        if entries := patterns.grid(self._algebra, zero):
            for entry in (entry for line in entries for entry in line):
                self._add_scalar(entry)
        elif zero.rows == zero.columns == ONE:
            self._add_scalar(zero.entries)
        else:
            self._add_square_consequences(zero)
            if not self._add(zero):
                axes = tuple(axis for axis in (zero.row, zero.column) if axis.poly != ONE)
                self._add_quantified(axes, unpacked(self._algebra, zero.entries))

    def _add_square_consequences(self, zero: Matrix) -> None:
        """Between two words: equal determinants, and for AB = cI with A square also BA = cI."""
        algebra = self._algebra
        coefficients, rest = matrices.words(algebra, zero, weighted=True)
        if rest.entries or len(coefficients) != 2 or zero.rows != zero.columns:
            return
        (short, first), (long, second) = sorted(coefficients.items(), key=lambda item: len(item[0]))
        if len(short) == 1 or len(long) == 1:  # solved for a letter, which takes care of it
            return
        sides = ({short: -first}, {long: second})
        left, right = (
            determinant(algebra, matrices.combination(algebra, side, zero.rows)) for side in sides
        )
        self._add_scalar(left - right)
        if not short and first.constant and second.constant and all(map(inverses.is_square, long)):
            for start in range(1, len(long)):
                turned = {short: first, long[start:] + long[:start]: second}
                self._add(matrices.combination(algebra, turned, zero.rows))

    def _add_scalar(self, zero: Poly) -> None:
        zero = self.rewriter.reduce(zero)
        rule = orienting.scalar_rule(self._algebra, zero)
        if zero and zero not in self._scalar_equations:
            self._scalar_equations.append(zero)
        if rule and rule[0] not in self.rewriter.scalar_rules:
            self.rewriter.scalar_rules[rule[0]] = rule[1]
            self.rewriter.forget()

    def _add(self, zero: Matrix) -> bool:
        """Whether rules now account for the equation, in each way that its paths are kept."""
        ways = [way for way in (zero, zero.transposed) if way.rows == ONE] or [
            zero,
            zero.transposed,
        ]
        return all(list(map(self._add_word_rule, ways)))

    def _add_word_rule(self, zero: Matrix) -> bool:
        algebra, rules = self._algebra, self.rewriter.word_rules
        frame = matrices.blank(algebra, zero.rows, zero.columns, zero.outer)
        reduced = self.rewriter.reduce(matrices.on(algebra, zero, frame))
        zero = frame.holding(orienting.in_lowest_terms(algebra, frame.holding(reduced)))
        if not zero.entries or zero.rows == zero.columns == ONE:
            self._add_scalar(zero.entries)
            return True
        rule = (
            orienting.word_rule(algebra, zero) if len(zero.entries) <= _LARGEST_EQUATION else None
        )
        if rule is None or rule[0] in rules:
            return False
        word, value = rule
        retired = {old: rules.pop(old) for old in list(rules) if orienting.occurs(word, old)}
        rules[word] = value
        self.rewriter.forget()
        for other in rules:
            for first, second in dict.fromkeys([(word, other), (other, word)]):
                for shared in _overlaps(first, second):
                    length = len(first) + len(second) - shared
                    heappush(self._overlaps, (length, next(self._order), first, second, shared))
        for old, old_value in retired.items():
            self._add_word_rule(self._difference(matrices.of_word(algebra, old), old_value))
        return True

    def _difference(self, left: Matrix, right: Matrix) -> Matrix:
        return matrices.added(self._algebra, left, right.holding(-right.entries))

    def _meet(self, atom: Atom) -> None:
        for part in (*atom.word, atom):
            if part in self._met:
                continue
            self._met.add(part)
            if isinstance(part, Letter):
                self._met.add(part.transpose)
                for left, right in inverses.defining_equations(self._algebra, part):
                    self._add(self._difference(left, right))
                self._inverses += [part] if part.label is Op.INVERSE else []
            for fact in list(self._quantified):
                for instance in fact.instances(self._algebra, part):
                    zero = unpacked(self._algebra, instance)
                    if part in instance.parts or getattr(part, "transpose", part) in instance.parts:
                        self._add(zero)

    def _complete(self) -> bool:
        """Works on until there is a new rule; False if there will be none."""
        rules = self.rewriter.word_rules
        while self.rewriter.disagreements:
            before = len(self.rewriter.scalar_rules)
            self._add_scalar(self.rewriter.disagreements.pop())
            if len(self.rewriter.scalar_rules) > before:
                return True
        while self._overlaps and self._overlaps_left and len(rules) < _MOST_RULES:
            length, _, first, second, shared = heappop(self._overlaps)
            if length > _LONGEST_OVERLAP or first not in rules or second not in rules:
                continue
            self._overlaps_left -= 1
            before_words = list(rules)
            left = matrices.between(self._algebra, (), rules[first], second[shared:])
            right = matrices.between(self._algebra, first[:-shared], rules[second], ())
            self._add(self._difference(left, right))
            if list(rules) != before_words or left.rows == left.columns == ONE:
                return True
        return self._commute_inverses() or self._invert_ends() or self._close_traces()

    def _commute_inverses(self) -> bool:
        """Overlaps show this of (A + aI)⁻¹ and (A + bI)⁻¹ only where a - b is not zero."""
        algebra = self._algebra
        for pair in combinations(self._inverses, 2):
            if pair[0].rows == pair[1].rows and pair not in self._tried:
                self._tried.add(pair)
                sides = [
                    matrices.chain(algebra, map(inverses.argument, way))
                    for way in (pair, pair[::-1])
                ]
                if not self._difference(*sides).entries:
                    self._add(
                        self._difference(
                            *(matrices.of_word(algebra, way) for way in (pair, pair[::-1]))
                        )
                    )
                    return True
        return False

    def _invert_ends(self) -> bool:
        """Brings in the inverse of a letter that starts or ends a rule, so that it can cancel."""
        for letter in [end for word in self.rewriter.word_rules for end in (word[0], word[-1])]:
            if letter not in self._tried and isinstance(letter.label, Symbol):
                self._tried.update((letter, letter.transpose))
                matrix = matrices.of_word(self._algebra, (letter,))
                if inverses.is_square(letter) and inverses.is_invertible(self._algebra, matrix):
                    self.rewriter.reduce(inverses.inverse(self._algebra, matrix).entries)
                    return True
        return False

    def _close_traces(self) -> bool:
        """The trace of a rule's word may also be reduced across its ends, to another result."""
        for word in list(self.rewriter.word_rules):
            if word[0].rows == word[-1].columns and word not in self._tried:
                self._tried.add(word)
                self.rewriter.reduce(
                    matrices.trace(self._algebra, matrices.of_word(self._algebra, word))
                )
        return bool(self.rewriter.disagreements)

    def vanishes(self, poly: Poly) -> bool:
        algebra = self._algebra
        poly = special.refined(algebra, poly)
        while not powers.is_zero(algebra, poly):
            poly = self.rewriter.reduce(poly)
            cleared = self.rewriter.reduce(numerator(algebra, poly)[0])
            if powers.is_zero(algebra, cleared):
                return True
            if not self._complete():
                return self._is_in_ideal(numerator(algebra, cleared)[0])
        return True

    def _is_in_ideal(self, poly: Poly) -> bool:
        """Buchberger's algorithm on the scalar equations, where rules alone are not confluent."""
        reduced = (numerator(self._algebra, zero)[0] for zero in self._scalar_equations)
        equations = [primitive(zero)[1] for zero in reduced if zero.atoms]
        if len(equations) < 2 or set(poly.atoms).isdisjoint(a for e in equations for a in e.atoms):
            return False
        ring = Ring([poly, *equations])
        whole = fmpz_mpoly_ctx.get(("x", len(ring.roots)), "degrevlex")
        goal, *members = (
            whole.from_dict({ring.exponents(part): own for part, own in primitive(each)[1]})
            for each in (poly, *equations)
        )
        self._algebra.spend(len(ring.roots) * len(equations) * 10)
        basis, _ = fmpz_mpoly_vec(members, whole).buchberger_naive(limits=_GROEBNER_LIMITS)
        is_absurd = any(member.is_constant() for member in basis)
        return not is_absurd and goal.reduction_primitive_part(basis).is_zero()


def _overlaps(first: Word, second: Word) -> Iterator[int]:
    """Each number of letters that can both end the first word and start the second."""
    for shared in range(1, min(len(first), len(second))):
        if first[-shared:] == second[:shared]:
            yield shared
