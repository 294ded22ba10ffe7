"""Definitions, given equations, brackets, logarithms and sums."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from itertools import product as choices
from math import prod

from derive.explain.likeness import look
from derive.explain.rewrite import Known, Rewrite, Rewrites, rule
from derive.explain.view import (
    NOTATION,
    flipped,
    is_a,
    letters,
    split,
    summands,
    unscaled,
    written,
)
from derive.terms import build, notation
from derive.terms.build import ONE, TWO, add, mul, number, times
from derive.terms.latex import to_latex
from derive.terms.ops import STATEMENTS, Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term
from derive.terms.textbook import Product
from derive.terms.walk import children, operations

DEFINITION = "the definition of "
_MOST_SUMMANDS = 9  # that multiplying out may leave on one line


@rule(None)
def definition(term: Term, _: Known) -> Rewrites:
    is_name = isinstance(term, Named) and term.template not in NOTATION
    if isinstance(term, Named) and is_name and Op.STACK not in operations(term):
        yield Rewrite(term.body, f"{DEFINITION}${to_latex(term)}$")


@rule(None, *(op for op in Op if op not in STATEMENTS))
def known_equation(term: Term, known: Known) -> Rewrites:
    for side, rewrite in known.equations:
        if look(side) == look(term):
            yield rewrite
        elif is_a(side, Op.MATMUL) and is_a(term, Op.MATMUL):
            own, wanted = letters(term), list(map(look, letters(side)))
            for start in range(len(own) - len(wanted) + 1):
                if list(map(look, own[start : start + len(wanted)])) == wanted:
                    after = own[start + len(wanted) :]
                    yield replace(rewrite, term=times(*own[:start], rewrite.term, *after))


@rule(Op.MUL, Op.MATMUL)
def multiply_out(term: Term, _: Known) -> Rewrites:
    is_word = is_a(term, Op.MATMUL)
    brackets = [summands(factor) for factor in (letters(term) if is_word else children(term))]
    if 1 < prod(map(len, brackets)) <= _MOST_SUMMANDS:
        joined = times if is_word else mul
        yield Rewrite(add(*(joined(*each) for each in choices(*brackets))), "multiply out")


@rule(Op.POWER)
def square_of_a_sum(term: Term, _: Known) -> Rewrites:
    match term:
        case Apply(Op.POWER, (Apply(Op.ADD, terms), power)) if power == TWO:
            for groups in _groupings(terms):
                first, *others = (mul(each, each) for each in groups)
                crossed = (mul(TWO, *pair) for pair in combinations(groups, 2))
                yield Rewrite(add(first, *crossed, *others), "expand the square")
        case Apply(Op.POWER, (Apply(Op.ADD, terms), Number(power))) if power in (3, 4):
            base = add(*terms)
            lower = build.power(base, number(power - 1))
            yield Rewrite(add(*(mul(each, lower) for each in terms)), "multiply out")


def _groupings(terms: tuple[Term, ...]) -> list[tuple[Term, ...]]:
    """A long sum is squared as two halves, which is how one adds and subtracts a mean."""
    halves = [(add(*terms[:cut]), add(*terms[cut:])) for cut in range(1, len(terms))]
    return [terms] if len(terms) == 2 else [terms] * (len(terms) == 3) + halves


@rule(Op.ADD)
def like_terms(term: Term, _: Known) -> Rewrites:
    totals: dict[int, tuple[Fraction, Term]] = {}
    for coefficient, rest in map(unscaled, summands(term)):
        totals[look(rest)] = (totals.get(look(rest), (0, rest))[0] + coefficient, rest)
    if len(totals) < len(summands(term)):
        collected = (mul(number(total), rest) for total, rest in totals.values())
        yield Rewrite(add(*collected), "collect like terms")


@rule(Op.POWER)
def powers(term: Term, _: Known) -> Rewrites:
    match term:
        case Apply(Op.POWER, (Apply(Op.POWER, (base, inner)), outer)):
            yield Rewrite(build.power(base, mul(inner, outer)), "exponents multiply")
        case Apply(Op.POWER, (Apply(Op.EXP, (inner,)), outer)):
            yield Rewrite(build.exp(mul(outer, inner)), "exponents multiply")
        case Apply(Op.POWER, (Apply(Op.MUL) as base, power)) if term.shape == SCALAR:
            product = Product.of(base)
            raised = (build.power(each, mul(number(n), power)) for each, n in product.powers)
            scale = build.power(number(product.coefficient), power)
            yield Rewrite(mul(scale, *raised), "a power of a product")


@rule(Op.LOG, Op.EXP)
def logarithms(term: Term, _: Known) -> Rewrites:
    match term:
        case Apply(Op.LOG, (Apply(Op.EXP, (inner,)),)) | Apply(Op.EXP, (Apply(Op.LOG, (inner,)),)):
            yield Rewrite(inner, "the logarithm undoes the exponential")
        case Apply(Op.LOG, (Apply(Op.POWER, (base, power)),)):
            yield Rewrite(mul(power, build.log(base)), "the logarithm of a power")
        case Apply(Op.LOG, (Apply(Op.MUL, factors),)):
            yield Rewrite(add(*map(build.log, factors)), "the logarithm of a product is a sum")
        case Apply(Op.LOG, (Bind(Op.PRODUCT) as product,)):
            total = replace(product, op=Op.SUM, body=build.log(product.body))
            yield Rewrite(total, "the logarithm of a product is a sum")
        case Apply(Op.EXP, (Apply(Op.ADD, terms),)):
            yield Rewrite(mul(*map(build.exp, terms)), "the exponential of a sum is a product")


@rule(Op.SUM, Op.INTEGRAL)
def linear_total(term: Term, _: Known) -> Rewrites:
    assert isinstance(term, Bind)
    low, high = term.args

    def total(summand: Term) -> Term:
        if term.variable not in summand.free:
            steps = [ONE] * (term.op == Op.SUM)
            return mul(high if steps == [low] else add(high, build.neg(low), *steps), summand)
        fixed, varying = split(summand, lambda factor: term.variable in factor.free)
        return mul(fixed, replace(term, body=varying))

    name = "sum" if term.op == Op.SUM else "integral"
    yield Rewrite(add(*map(total, summands(term.body))), f"the {name} is linear")


@rule(Op.SUM)
def sum_of_squares(term: Term, _: Known) -> Rewrites:
    match term:
        case Bind(Op.SUM, index, Apply(Op.POWER, (entry, power))) if power == TWO:
            columns = [_stacked(each, index) for each in summands(entry)]
            if vectors := [each for each in columns if each and None not in columns]:
                length = build.power(notation.norm(add(*vectors)), TWO)
                yield Rewrite(length, "these are the entries of one vector")


def _stacked(entry: Term, index: Symbol) -> Term | None:
    """The column that has this entry, if the entry is a row of something times fixed factors."""
    fixed, varying = split(entry, lambda factor: index in factor.free)
    for first, *others in (letters(varying), letters(flipped(varying))):
        match _opened(first):
            case Apply(Op.ROW, (matrix, row)) if row == index:
                column = mul(fixed, times(matrix, *others))
                if index not in column.free and column.shape.columns == UNIT:
                    return column
    return None


def _opened(letter: Term) -> Term:
    match letter:
        case Named(body=body):
            return _opened(body)
        case Apply(Op.TRANSPOSE, (inner,)):
            return build.transpose(_opened(inner))
    return letter


@rule(Op.ADD)
def common_denominator(term: Term, _: Known) -> Rewrites:
    products = list(map(Product.of, summands(term)))
    below: dict[Term, Fraction] = {}
    for base, power in (each for product in products for each in product.powers):
        if power < 0 and is_a(base, Op.ADD):
            below[base] = max(below.get(base, -power), -power)
    if below and term.shape == SCALAR:
        common = Product(powers=tuple(below.items()))
        above = add(*(written(product * common) for product in products))
        yield Rewrite(build.div(above, common.term), "put it over one denominator")


RULES = (
    definition,
    known_equation,
    multiply_out,
    square_of_a_sum,
    like_terms,
    powers,
    logarithms,
    linear_total,
    sum_of_squares,
    common_denominator,
)
