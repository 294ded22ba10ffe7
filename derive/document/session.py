"""Goes through a document piece by piece, and keeps what each piece leaves for the next."""

from __future__ import annotations

import copy
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from derive.document import findings
from derive.document.advice import Listener, Occasion
from derive.document.claims import Claim
from derive.document.directives import Directive, Scheduled, directive_in
from derive.document.evidence.solving import at_a_stationary_point
from derive.document.formulas import FormulaReader, joined
from derive.document.judges import Judges
from derive.document.knowledge import Knowledge, names_in, spelt
from derive.document.prose.cues import Cue, Narrative, notation_cues, remark_cues
from derive.document.prose.descriptions import descriptions
from derive.document.questions import answered, asks
from derive.document.roles import Role, play, role_of, unread_given
from derive.document.step import Step
from derive.document.theorems import Theorem
from derive.document.weighing import ANY_LAYOUT, Outcome, Scales
from derive.interpret.givens import new_name, state
from derive.interpret.scope import Scope
from derive.judge.verdict import Judgement
from derive.read.chains import Chains, Link, between_parameters
from derive.read.errors import ReadError
from derive.read.macros import Unexpandable
from derive.read.pieces import Comment, Formula, MacroDefinition, Piece, Unclosed
from derive.read.rows import sign_positions
from derive.read.source import Source
from derive.read.spelling import canonical
from derive.read.tokens import tokenize


class Session:
    """With `sealed`, every relation is a claim, and a formula leaves nothing behind."""

    def __init__(
        self,
        strict: bool = True,
        sealed: bool = False,
        judges: Judges | None = None,
        listener: Listener | None = None,  # hears of each link, and may add to its step
    ) -> None:
        self._listener = listener
        self._strict, self._sealed, self._judges = strict or sealed, sealed, judges or Judges()
        self._knowledge = Knowledge()
        self._reader = FormulaReader(learns=not sealed)
        self._narrative = Narrative()
        self._before_conclusion: Knowledge | None = None  # of the theorem being stated
        self._theorem = Theorem()
        self._revisions: tuple[Step, ...] = ()  # what later text has shown of earlier steps
        self._layouts = ANY_LAYOUT
        self._scheduled: deque[Scheduled] = deque()
        self._pending: Directive | None = None  # for the next formula
        self._relations = 0
        self._conditions: frozenset[int] = frozenset()  # the numbers of relations that are marked
        self._is_prepared = False

    @property
    def scope(self) -> Scope:
        return self._knowledge.inferred

    def fork(self) -> Session:
        twin = copy.copy(self)
        twin._reader, twin._scheduled = self._reader.copy(), self._scheduled.copy()
        return twin

    def give(self, text: str) -> list[Step]:
        return list(self._take(Comment(Source("<given>", text), 0, text.strip())))

    def check(self, latex: str) -> list[Step]:
        """Takes one formula, without delimiters."""
        session = self.fork() if self._sealed else self
        return list(session._take(Formula(Source("<formula>", latex), 0, latex, display=True)))

    def read(
        self, pieces: Iterable[Piece], macros: Sequence[str], given: Sequence[Scheduled]
    ) -> list[Step]:
        for definition in macros:
            self._reader.macros.learn(definition)
        self._scheduled.extend(given)
        steps: list[Step] = []
        for piece in joined(pieces):
            steps += self._catch_up(piece.source, piece.start)
            steps += self._take(piece)
        while self._scheduled:
            steps += self._take(self._scheduled.popleft().comment)
        self._end_proof()
        return findings.revised(steps, self._revisions)

    def _catch_up(self, source: Source, offset: int) -> Iterator[Step]:
        place = (source.cell or 1, source.line_of(offset))
        while self._scheduled and self._scheduled[0].place <= place:
            yield from self._take(self._scheduled.popleft().comment)

    def _take(self, piece: Piece) -> Iterator[Step]:
        try:
            match piece:
                case MacroDefinition():
                    self._reader.macros.learn(piece.text)
                case Comment():
                    yield from self._comment(piece)
                case Unclosed():
                    yield from (
                        [] if self._take_pending() == Directive.SKIP else [findings.unclosed(piece)]
                    )
                case Formula():
                    yield from self._formula(piece)
        except Unexpandable as error:
            if self._take_pending() != Directive.SKIP:
                yield findings.unexpandable(piece, error)
        except Exception as error:  # noqa: BLE001 - reported as a fault in the product
            yield findings.internal(piece.source, piece.start, error)

    def _take_pending(self) -> Directive | None:
        pending, self._pending = self._pending, None
        return pending

    def _comment(self, comment: Comment) -> Iterator[Step]:
        self._is_prepared, self._before_conclusion = True, None
        self._theorem.concluded.clear()
        match directive_in(comment):
            case (Directive.SKIP | Directive.EXPECT_FALSE as directive, _):
                self._pending = directive
            case (Directive.RESET, _):
                self._knowledge = Knowledge()
            case (Directive.CONDITION, found):
                self._conditions |= {self._relations + int(found["argument"])}
            case (Directive.CHECK, found):
                start = comment.start + found.start("argument")
                formula = Formula(comment.source, start, found["argument"], display=True)
                chains = self._reader.copy().read(formula, self.scope)
                yield from (
                    self._steps(formula, chains, Cue.NONE, Role.CLAIM)
                    if chains.links
                    else [findings.misused(comment, "`check` takes a relation")]
                )
            case (Directive.FROM, _):
                yield findings.misused(comment, "`from line` belongs in a file of givens")
            case _:
                yield from self._statement(comment)

    def _statement(self, comment: Comment) -> Iterator[Step]:
        try:
            tokens = self._reader.macros.expand(tokenize(comment.text, comment.start))
            self._knowledge = self._knowledge.stating(partial(state, tokens=tokens))
        except (ReadError, Unexpandable) as error:
            where = comment.source.place_name(comment.start)
            self._knowledge = self._knowledge.missing_a_given(_subjects(comment), where)
            if isinstance(error, Unexpandable):
                raise
            yield findings.step(comment.source, comment.start, unread_given(error, True).judgement)

    def _formula(self, formula: Formula) -> Iterator[Step]:
        cues = self._follow_prose(formula)
        chains = self._reader.read(formula, self.scope)
        pending = self._take_pending() if chains.links or chains.strays or formula.display else None
        if pending == Directive.SKIP:
            self._relations += len(chains.links)
        elif pending == Directive.EXPECT_FALSE:
            known = self._knowledge
            steps = list(self._steps(formula, chains, cues, Role.CLAIM))
            self._knowledge, self._relations = known, self._relations + len(chains.links)
            yield from findings.expected_false(steps)
        elif self._sealed:
            claims = (replace(link, qualifiers=()) for link in chains.links if not link.is_supposed)
            yield from self._steps(formula, replace(chains, links=tuple(claims)), cues, Role.CLAIM)
        else:
            yield from self._steps(formula, chains, cues, None)

    def _follow_prose(self, formula: Formula) -> Cue:
        if self._strict:
            return Cue.NONE
        earlier, self._narrative = self._narrative, self._narrative.reaching(formula)
        cues = self._narrative.cues
        if cues & (Cue.THEOREM | Cue.SECTION):
            self._end_proof()
        if Cue.SECTION in cues and not self._is_prepared:
            self._knowledge = self._knowledge.in_a_new_section()
        # A theorem is no given in its own proof.
        if Cue.PROOF in cues and self._before_conclusion:
            self._knowledge = replace(
                self._before_conclusion, transposed=self._knowledge.transposed
            )
            self._before_conclusion = None
        if self._narrative.may_start_conclusion(earlier):
            self._before_conclusion = self._knowledge
            self._theorem.concluded.clear()
        self._knowledge = replace(self._knowledge, mentioned=self._knowledge.mentioned | cues)
        if Cue.STATIONARY in cues and formula.display:
            self._knowledge = at_a_stationary_point(self._knowledge)
        if not self._is_prepared:
            self._describe(formula)
        return cues

    def _end_proof(self) -> None:
        self._revisions += tuple(self._theorem.revisions(self._knowledge, self._judges))
        self._theorem, self._before_conclusion = Theorem(), None

    def _describe(self, formula: Formula) -> None:
        for name, given in descriptions(formula, self._narrative.sentence):
            expanded = [self._reader.macros.expand(tokenize(text)) for text in (name, given)]
            if r"\in" not in given or new_name(self.scope, expanded[0]):
                with suppress(ReadError):
                    change = partial(state, tokens=expanded[1])
                    self._knowledge = self._knowledge.describing(
                        change, f"the prose says `{given}`"
                    )

    def _steps(
        self, formula: Formula, chains: Chains, cues: Cue, role: Role | None
    ) -> Iterator[Step]:
        """With a `role`, every link that is not merely supposed has it, and none is counted."""
        source, unreported = formula.source, list(chains.strays)
        for link in chains.links:
            if role is None:
                yield from self._catch_up(source, link.place.start)
                self._relations += 1
            try:
                if link.stray:
                    step = findings.spoilt(source, link, link.stray in unreported)
                    unreported = [stray for stray in unreported if stray != link.stray]
                    judgement = Judgement(step.verdict, step.reason, step.message)
                    outcome = Outcome(judgement, scope=self.scope)
                elif asks(link) and not self._sealed:
                    yield answered(source, link, self.scope)
                    continue
                else:
                    outcome = self._outcome(link, source, chains, cues, role)
                    step = findings.of_link(source, link, outcome)
                occasion = Occasion(source, link, outcome, self._knowledge, self._reader.macros)
                yield self._listener(step, occasion) if self._listener else step
            except Exception as error:  # noqa: BLE001 - reported as a fault in the product
                yield findings.internal(source, link.place.start, error)
        yield from (findings.stray_bracket(source, stray) for stray in unreported)

    def _outcome(
        self, link: Link, source: Source, chains: Chains, cues: Cue, role: Role | None
    ) -> Outcome:
        if not link.left or not link.right:
            return findings.lacks_a_side(link)
        if role is None and not self._strict:
            self._knowledge = self._knowledge.noting(link)
        as_typed, link = link, between_parameters(link)
        layouts = self._layouts if link.position else ANY_LAYOUT
        cues |= remark_cues(link.remark)
        strict = self._strict or role is not None
        cues |= Cue.NONE if strict or self._is_prepared else notation_cues(spelt(link.relation))
        is_solved = not strict and _is_solved_later(link, chains)
        is_prepared = self._is_prepared or strict
        judges = self._judges if is_prepared else replace(self._judges, full=self._judges.brief)
        scales = Scales(judges, self._knowledge.lemmas, layouts)
        claim = Claim(link, self._knowledge, scales, cues, is_prepared, is_solved)
        if role is None and self._relations in self._conditions:
            role = Role.CONDITION
        elif role is None or link.is_supposed:
            role = role_of(claim, strict)
        outcome, self._knowledge = play(role, claim, strict, source.place_name(link.place.start))
        self._layouts = outcome.layouts & layouts or layouts
        if not strict:
            self._theorem.note(as_typed, source, outcome, self._narrative.in_theorem)
        return outcome


def _subjects(given: Comment) -> frozenset[str]:
    """The names before its verb, or before its first relation sign."""
    tokens = canonical(tokenize(re.split(r"\s(?:is|are|has)\s", given.text)[0]))
    return names_in(tokens[: next(iter(sign_positions(tokens)), None)])


def _is_solved_later(link: Link, chains: Chains) -> bool:
    """Whether the formula ends in a value for one of the link's symbols."""
    last = chains.links[-1]
    if last.head == link.head or last.sign.text != "=" or last.explains or last.is_supposed:
        return False
    is_solved = new_name(Scope(), last.head) is not None
    return is_solved and names_in(last.head) <= names_in(link.relation)
