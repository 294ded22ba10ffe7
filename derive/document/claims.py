"""A relation that is offered as true, and its reading in what the document knows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.document.judges import NOT_SHOWN
from derive.document.knowledge import Knowledge, names_in, spelt, transposed_in
from derive.document.prose.cues import Cue
from derive.document.prose.customs import Custom, sample_means
from derive.document.weighing import Outcome, Scales
from derive.interpret.givens import state
from derive.interpret.guesses import core_letter
from derive.interpret.scope import Definition, Scope
from derive.read.alphabet import unbolded
from derive.read.chains import Link
from derive.read.errors import ReadError
from derive.read.tokens import tokenize
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Symbol
from derive.terms.walk import operations

_HELD_FIXED = "what the right side names is held fixed in the derivative"
_LONG = 300  # tokens in a link that is read in two scopes at most


@dataclass(frozen=True)
class Claim:
    link: Link
    knowledge: Knowledge
    scales: Scales
    cues: Cue = Cue.NONE
    is_prepared: bool = False  # the document has givens that were written for derive
    is_solved_later: bool = False  # its formula goes on to a value for one of its symbols

    def may_rest_on(self, cue: Cue) -> bool:
        """Whether the prose speaks of it, in a document that leaves its givens to the prose."""
        return cue in self.knowledge.mentioned | self.cues and not self.is_prepared

    def about(self, link: Link) -> Claim:
        return replace(self, link=link)

    def as_a_guess(self) -> Claim:
        """The same, to be given a short proof or nothing."""
        judges = self.scales.judges.for_guesses()
        return replace(self, scales=replace(self.scales, judges=judges, lemmas=()))

    def weighed(self, scope: Scope, customs: Sequence[Custom] = ()) -> Outcome:
        """A bar is taken for a sample mean where nothing else is said of it."""
        guesses = []
        nearby = [self.link, *(each.link for each in self.knowledge.equations[-1:])]
        means = [] if self.is_prepared else sample_means([each.relation for each in nearby])
        for custom in (*means, *customs):
            with suppress(ReadError):
                scope = scope if _defines(scope, custom) else state(scope, tokenize(custom.given))
                guesses += [] if _defines(self.knowledge.inferred, custom) else [custom.guess]
        outcome = self.scales.weigh(scope, self.link)
        return outcome.inexact().resting_on(*guesses) if guesses else outcome

    def by_itself(self, is_hasty: bool = False) -> Outcome:
        """Under all that is inferred, unless that is what stands in the way."""
        first = outcome = self.weighed(self.knowledge.inferred)
        differentiates = _has(Op.DERIVATIVE, first)
        is_false = first.has_counterexample
        if first.holds or (is_false and not (differentiates and self._may_hold_fixed(first))):
            return first
        is_hasty |= len(self.link.tokens) > _LONG and first.reading is not None
        tried = {self._known_in(self.knowledge.inferred)}
        for scope in self._plainer_scopes(first):
            if (known := self._known_in(scope)) in tried or (is_hasty and len(tried) > 1):
                continue
            tried.add(known)
            plainer = self.weighed(scope)
            # Matrices that are taken for scalars commute, which proves too much.
            if plainer.holds and (_has(Op.MATMUL, plainer) or not _has(Op.MATMUL, first)):
                return plainer.resting_on(_HELD_FIXED) if is_false else plainer
            if plainer.has_counterexample:
                return plainer
            if plainer.reading and not plainer.holds and (differentiates or not outcome.reading):
                outcome = plainer
        return outcome

    def _may_hold_fixed(self, first: Outcome) -> bool:
        r"""A total derivative goes through `y = x^2`, but not through `y = x + \epsilon`."""
        assert first.reading is not None
        problem, said = first.reading.problem, spelt(self.link.relation)
        is_noisy = any(
            symbol in problem.givens.random_symbols or "epsilon" in symbol.name
            for symbol in problem.statement.free
        )
        return is_noisy or r"\partial" in said or r"\nabla" in said

    def misshapes(self, outcome: Outcome) -> bool:
        """Whether a matrix or vector was read as a scalar. Scalars commute, so prove too much."""
        if outcome.reading is None:
            return False
        statement, declared = outcome.reading.problem.statement, self.knowledge.declared
        scalars = {each for each in statement.free if each.shape == SCALAR and not each.ranges}
        guessed = {unbolded(each.name) for each in scalars - declared}
        matrices = {unbolded(each.name) for each in declared if UNIT not in each.shape}
        transposed = frozenset() if Symbol("T") in scalars else transposed_in(self.link)
        is_flat = bool(transposed and guessed) and not _has(Op.TRANSPOSE, outcome)
        return is_flat or not guessed.isdisjoint(matrices | transposed)

    def _known_in(self, scope: Scope) -> frozenset[str]:
        """Scopes that agree in this give the link the same reading, or nearly."""
        names = names_in(self.link.tokens)
        return frozenset(key for key in scope.meanings if {core_letter(key), key[0]} & names)

    def _plainer_scopes(self, first: Outcome) -> Iterator[Scope]:
        """After `y = Xw + e`, a result that is written in `y` takes `y` as a symbol of its own.

        Shapes that were guessed from one formula, or declared for another purpose, may not fit.
        """
        knowledge = self.knowledge
        scope = knowledge.without_definitions_of(names_in(self.link.right))
        is_opaque = first.judgement.reason == "opaque" and not self.is_prepared
        if scope is not knowledge.inferred and (not is_opaque or _has(Op.DERIVATIVE, first)):
            yield scope
        if first.has_counterexample or (first.reading and first.judgement == NOT_SHOWN):
            return
        if self.is_prepared:
            if knowledge.stated is not scope and (first.reading is None or first.reading.opaque):
                yield knowledge.stated
            return
        definitions = {
            key: replace(meaning, settled=None)
            for key, meaning in scope.meanings.items()
            if isinstance(meaning, Definition)
        }
        if len(definitions) < len(scope.meanings):
            yield Scope(definitions, words=scope.words)
        if not names_in(self.link.relation).isdisjoint(map(core_letter, definitions)):
            yield Scope(words=scope.words)


def _defines(scope: Scope, custom: Custom) -> bool:
    return isinstance(scope.meaning(custom.name), Definition)


def _has(op: Op, outcome: Outcome) -> bool:
    return outcome.reading is not None and op in operations(outcome.reading.problem.statement)
