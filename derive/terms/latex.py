"""Terms as a textbook would print them. What is printed reads back to the same meaning."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from enum import IntEnum, auto
from fractions import Fraction
from typing import NamedTuple

from derive.terms.build import HALF, MINUS_ONE, ONE, TRUE, ZERO, neg
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term, is_statement
from derive.terms.walk import instance, rewrite


class _Level(IntEnum):
    """How tightly printed text holds together, the loosest first."""

    LOGIC = auto()
    RELATION = auto()
    SUM = auto()
    HADAMARD = auto()
    OPERATOR = auto()  # would take in a factor written after it
    PRODUCT = auto()
    POWER = auto()
    INDEXED = auto()
    ATOM = auto()


class _Text(NamedTuple):
    latex: str
    level: _Level


_PROPERTIES = {
    Op.SYMMETRIC: "symmetric",
    Op.SKEW_SYMMETRIC: "skew-symmetric",
    Op.ORTHOGONAL: "orthogonal",
    Op.DIAGONAL: "diagonal",
    Op.INVERTIBLE: "invertible",
    Op.IDEMPOTENT: "idempotent",
    Op.FULL_COLUMN_RANK: "full column rank",
    Op.RANDOM: "random",
}
_CALLS = {
    Op.LOG: r"\log",
    Op.SIGN: r"\operatorname{sign}",
    Op.SIN: r"\sin",
    Op.COS: r"\cos",
    Op.ARCSIN: r"\arcsin",
    Op.ARCTAN: r"\arctan",
    Op.GAMMA: r"\Gamma",
    Op.NORMAL_CDF: r"\Phi",
    Op.NORMAL_QUANTILE: r"\Phi^{-1}",
    Op.MAXIMUM: r"\max",
    Op.MINIMUM: r"\min",
    Op.TRACE: r"\operatorname{tr}",
    Op.DETERMINANT: r"\det",
    Op.RANK: r"\operatorname{rank}",
    Op.VEC: r"\operatorname{vec}",
    Op.DIAGONAL_MATRIX: r"\operatorname{diag}",
    Op.SORTED: r"\operatorname{sort}",
    Op.MEDIAN: r"\operatorname{median}",
    Op.NORMAL_LAW: r"\mathcal{N}",
    Op.BERNOULLI_LAW: r"\mathrm{Bernoulli}",
    Op.BINOMIAL_LAW: r"\mathrm{Binomial}",
    Op.POISSON_LAW: r"\mathrm{Poisson}",
    Op.GEOMETRIC_LAW: r"\mathrm{Geometric}",
    Op.GAMMA_LAW: r"\mathrm{Gamma}",
    Op.BETA_LAW: r"\mathrm{Beta}",
    Op.LAPLACE_LAW: r"\mathrm{Laplace}",
    Op.WISHART_LAW: r"\mathrm{Wishart}",
}
_TEMPLATES = {
    **{op: rf"#0 \text{{ is {words}}}" for op, words in _PROPERTIES.items()},
    Op.PI: r"\pi",
    Op.INFINITY: r"\infty",
    Op.ABS: "|#0|",
    Op.FLOOR: r"\lfloor #0 \rfloor",
    Op.POLYGAMMA: r"\psi^{(#0)}(#1)",
    Op.BINOMIAL: r"\binom{#0}{#1}",
    Op.INVERSE: "#0^{-1}",
    Op.PSEUDO_INVERSE: r"#0^\dagger",
    Op.MATRIX_POWER: "#0^{#1}",
    Op.WHERE: r"#0 \text{ where } #1",
    Op.DIVERGENCE: r"\operatorname{KL}(#0 \,\|\, #1)",
    Op.STUDENT_LAW: "t_{#0}",
    Op.EQ: "#0 = #1",
    Op.NE: r"#0 \ne #1",
    Op.LT: "#0 < #1",
    Op.LE: r"#0 \le #1",
    Op.NOT: r"\neg(#0)",
    Op.INTEGER: r"#0 \in \mathbb{Z}",
    Op.ASYMPTOTIC: r"#0 \approx #1",
    Op.PROPORTIONAL: r"#0 \propto #1",
    Op.POSITIVE_DEFINITE: r"#0 \succ 0",
    Op.POSITIVE_SEMIDEFINITE: r"#0 \succeq 0",
}
# In these, #0 is the variable, #1 the body, and the rest are the binder's arguments.
_BINDERS = {
    Op.SUM: r"\sum_{#0=#2}^{#3} #1",
    Op.PRODUCT: r"\prod_{#0=#2}^{#3} #1",
    Op.SMALLEST: r"\min_{#0=#2,\dots,#3} #1",
    Op.LARGEST: r"\max_{#0=#2,\dots,#3} #1",
    Op.STACK: r"\operatorname{stack}_{#0=#2}^{#3} #1",
    Op.FOR_ALL: r"#1, \; #0 = #2, \dots, #3",
    Op.IID: r"#1 \text{ is iid}, \; #0 = #2, \dots, #3",
    Op.INTEGRAL: r"\int_{#2}^{#3} #1 \, \mathrm{d}#0",
    Op.LIMIT: r"\lim_{#0 \to #2} #1",
    Op.LIMIT_FROM_ABOVE: r"\lim_{#0 \downarrow #2} #1",
    Op.LIMIT_FROM_BELOW: r"\lim_{#0 \uparrow #2} #1",
    Op.SEQUENCE_LIMIT: r"\lim_{#0 \to \infty} #1",
}
_CONNECTIVES = {Op.AND: r"\land", Op.OR: r"\lor", Op.IMPLIES: r"\Rightarrow", Op.IFF: r"\iff"}

_SLOT = re.compile(r"(?<!\\)#(\d+)")
_OPERATOR = re.compile(
    r"\\(sum|prod|int|lim|min_|max_|arg|nabla(\^2)?_|frac\{(\\partial|d)|operatorname\{stack)"
)
_SCRIPT = r"(\{[^{}]*(\{[^{}]*\}[^{}]*)*\}|\\[A-Za-z]+|[^{}\\])"
_ENDS_RAISED = re.compile(rf"(\^{_SCRIPT}(_{_SCRIPT})?|[!'])$")
_ENDS_LOWERED = re.compile(rf"_{_SCRIPT}$")
_WORD = re.compile(r"^[A-Za-z]{2,}")
_SINGLE_SCRIPT = re.compile(r"([_^])\{([A-Za-z0-9])\}")


def to_latex(term: Term) -> str:
    if Symbol("e") in term.free:
        term = rewrite(term, _without_e)
    return _SINGLE_SCRIPT.sub(r"\1\2", _print(term).latex)


def _without_e(term: Term) -> Term:
    match term:
        case Apply(Op.EXP, args):
            return Named(r"\exp(#0)", args, term)
        case Named("e", (), Named() as exponential):
            return exponential
    return term


def _print(term: Term) -> _Text:
    match term:
        case Number(value):
            return _number(value)
        case Symbol(name):
            return _filled(name, (), term)
        case Named(template, args):
            return _filled(template, args, term)
        case Bind():
            return _binder(term)
    if term.op in _CALLS:
        # A power after the brackets of a logarithm is often meant for its argument.
        level = _Level.POWER if term.op == Op.LOG else _Level.ATOM
        return _Text(_CALLS[term.op] + _bracketed(_listed(term.args)), level)
    if term.op in _TEMPLATES:
        return _filled(_TEMPLATES[term.op], term.args, term)
    return _PRINTERS[term.op](term)


def _bracketed(latex: str, opening: str = "(", closing: str = ")") -> str:
    is_tall = any(command in latex for command in (r"\frac", r"\sum", r"\prod", r"\int", r"\begin"))
    return rf"\left{opening}{latex}\right{closing}" if is_tall else opening + latex + closing


def _at(level: _Level, term: Term) -> str:
    text = _print(term)
    return text.latex if text.level >= level else _bracketed(text.latex)


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(_print(term).latex for term in terms)


def _filled(template: str, args: tuple[Term, ...], term: Term) -> _Text:
    is_operator = bool(_OPERATOR.match(template))

    def fill(slot: re.Match[str]) -> str:
        before, after = template[: slot.start()], template[slot.end() :]
        level = _Level.LOGIC
        if after.startswith(("^", "_", "!", "'")):
            level = _Level.ATOM if after[0] == "_" else _Level.INDEXED
        elif is_operator and before.count("{") == before.count("}"):
            level = _Level.OPERATOR
        latex = _at(level, args[int(slot[1])])
        return f" {latex} " if "|" in (before[-1:], after[:1]) and "|" in latex else latex

    latex = _WORD.sub(r"\\mathrm{\g<0>}", template)
    latex = _SLOT.sub(fill, latex) if args else latex
    if is_statement(term):
        return _Text(latex, _Level.RELATION)
    if is_operator:
        return _Text(latex, _Level.OPERATOR)
    if _ENDS_RAISED.search(template):
        return _Text(latex, _Level.POWER)
    return _Text(latex, _Level.INDEXED if _ENDS_LOWERED.search(template) else _Level.ATOM)


def _decimal(value: Fraction, places: int) -> str:
    digits = str(abs(value * 10**places).numerator).rjust(places + 1, "0")
    return "-" * (value < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def _number(value: Fraction) -> _Text:
    if value < 0:
        return _Text("-" + _number(-value).latex, _Level.SUM)
    if value.denominator == 1:
        return _Text(str(value), _Level.ATOM)
    return _Text(rf"\frac{{{value.numerator}}}{{{value.denominator}}}", _Level.PRODUCT)


def _sum(term: Apply) -> _Text:
    first, *others = (_at(_Level.SUM, arg) for arg in term.args)
    pieces = (f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in others)
    return _Text(first + "".join(pieces), _Level.SUM)


def _side_by_side(factors: list[Term]) -> _Text:
    latex, level = "", _Level.PRODUCT
    for position, factor in enumerate(factors, 1):
        text = _print(factor)
        if text.level < (_Level.OPERATOR if position == len(factors) else _Level.PRODUCT):
            text = _Text(_bracketed(text.latex), _Level.ATOM)
        after_digit = latex[-1:].isdigit() and text.latex.startswith(r"\frac")
        latex += (r" \cdot " if text.latex[0].isdigit() or after_digit else " ") * bool(latex)
        latex, level = latex + text.latex, min(level, text.level)
    return _Text(latex or "1", level)


def _divisor(term: Term) -> Term | None:
    is_reciprocal = isinstance(term, Apply) and term.op == Op.POWER and term.args[1] == MINUS_ONE
    if isinstance(term, Apply) and is_reciprocal and term.shape == SCALAR:
        return term.args[0]
    return None


def _scaled(term: Apply) -> _Text:
    first, *rest = term.args
    if isinstance(first, Number) and first.value < 0:
        positive = rest if first == MINUS_ONE else [neg(first), *rest]
        inner = positive[0] if len(positive) == 1 else replace(term, args=tuple(positive))
        return _Text("-" + _at(_Level.HADAMARD, inner), _Level.SUM)
    arrays = [arg for arg in term.args if arg.shape != SCALAR]
    if len(arrays) > 1:
        leading = _side_by_side([*(arg for arg in term.args if arg.shape == SCALAR), arrays[0]])
        texts = [leading.latex if leading.level > _Level.OPERATOR else _bracketed(leading.latex)]
        texts += [_at(_Level.PRODUCT, array) for array in arrays[1:]]
        return _Text(r" \odot ".join(texts), _Level.HADAMARD)
    if len(term.args) == 2 and (divisor := _divisor(rest[0])):
        return _fraction(first, divisor)
    return _side_by_side(list(term.args))


def _fraction(numerator: Term, denominator: Term) -> _Text:
    latex = rf"\frac{{{_print(numerator).latex}}}{{{_print(denominator).latex}}}"
    return _Text(latex, _Level.PRODUCT)


def _power(term: Apply) -> _Text:
    base, exponent = term.args
    if term.shape == SCALAR or not term.shape.is_square:
        if exponent == MINUS_ONE:
            return _fraction(ONE, base)
        if exponent == HALF:
            return _Text(rf"\sqrt{{{_print(base).latex}}}", _Level.POWER)
        if term.shape == SCALAR or isinstance(exponent, Number):
            return _filled("#0^{#1}", term.args, term)
    return _Text(
        rf"{_at(_Level.INDEXED, base)}^{{\odot {_at(_Level.ATOM, exponent)}}}", _Level.POWER
    )


def _exponential(term: Apply) -> _Text:
    argument = _print(term.args[0]).latex
    if len(argument) < 24 and r"\frac" not in argument:
        return _Text(f"e^{{{argument}}}", _Level.POWER)
    return _Text(r"\exp" + _bracketed(argument), _Level.ATOM)


def _selection(term: Term) -> tuple[Term, Term | None, Term | None]:
    """A matrix, and the row and the column that the term picks from it."""
    match term:
        case Apply(Op.TRANSPOSE, (Apply(Op.ROW, (Apply(Op.TRANSPOSE, (matrix,)), column)),)):
            return matrix, None, column
        case Apply(Op.ROW, (Apply(Op.TRANSPOSE, (Apply(Op.ROW, (matrix, row)),)), column)):
            return matrix, row, column
        case Apply(Op.ROW, (matrix, row)):
            return matrix, row, None
    return term, None, None


def _picked(term: Apply) -> _Text:
    matrix, row, column = _selection(term)
    if matrix is term:
        return _filled(r"#0^\top", term.args, term)
    if row and isinstance(matrix, Apply) and matrix.op == Op.SORTED:
        return _filled("#0_{(#1)}", (matrix.args[0], row), term)
    if row and column:
        return _filled("#0_{#1,#2}", (matrix, row, column), term)
    template = "#0_{#1}" if UNIT in matrix.shape else "#0_{#1,:}" if row else "#0_{:,#1}"
    return _filled(template, (matrix, row or column or ONE), term)


def _blocks(term: Apply) -> _Text:
    def cells(row: Term) -> str:
        is_split = isinstance(row, Apply) and row.op == Op.BESIDE
        blocks = row.args if isinstance(row, Apply) and is_split else (row,)
        return " & ".join(_print(block).latex for block in blocks)

    rows = r" \\ ".join(map(cells, term.args if term.op == Op.ABOVE else (term,)))
    return _Text(rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}", _Level.ATOM)


def _cases(term: Apply) -> _Text:
    if term.args[::2] == (ONE, ZERO) and term.args[-1] == TRUE:
        return _filled(r"\mathbb{1}[#0]", term.args[1:2], term)
    rows = (
        _print(value).latex + " & " + (r"\text{otherwise}" if test == TRUE else _print(test).latex)
        for value, test in zip(term.args[::2], term.args[1::2], strict=True)
    )
    return _Text(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", _Level.PRODUCT)


def _given(subjects: tuple[Term, ...], conditions: tuple[Term, ...]) -> str:
    return r" \mid ".join(map(_listed, filter(None, (subjects, conditions))))


def _average(name: str, count: int, brackets: str) -> Callable[[Apply], _Text]:
    return lambda term: _Text(
        name + _bracketed(_given(term.args[:count], term.args[count:]), *brackets), _Level.ATOM
    )


def _density(term: Apply) -> _Text:
    law, point = (_print(arg).latex for arg in term.args)
    name, bracket, parameters = law.partition("(")
    if not bracket:
        return _Text(f"{law}({point})", _Level.ATOM)
    return _Text(rf"{name}({point} \mid {parameters}", _Level.ATOM)


def _uniform(term: Apply) -> _Text:
    domain = _listed(term.args)
    if term.op == Op.BALL_LAW or term.shape != SCALAR:
        domain = ("B" if term.op == Op.BALL_LAW else f"[{domain}]") + f"^{{{term.shape.rows}}}"
    return _Text(rf"\mathrm{{Uniform}}({domain})", _Level.ATOM)


def _ones(term: Apply) -> _Text:
    rows, columns = (rf"\mathbf{{1}}_{{{size}}}" for size in term.shape)
    if term.shape.columns == UNIT:
        return _Text(rows, _Level.INDEXED)
    return _Text(f"{rows} " * (term.shape.rows != UNIT) + rf"{columns}^\top", _Level.PRODUCT)


def _connected(term: Apply) -> _Text:
    if not term.args:
        return _Text("0 = 0" if term.op == Op.AND else "0 = 1", _Level.RELATION)
    parts = (_at(_Level.RELATION, arg) for arg in term.args)
    return _Text(f" {_CONNECTIVES[term.op]} ".join(parts), _Level.LOGIC)


def _relation(latex: str) -> _Text:
    return _Text(latex, _Level.RELATION)


def _rounded(term: Apply) -> _Text:
    value, decimal, unit = term.args
    assert isinstance(decimal, Number) and isinstance(unit, Number)
    places = len(str(unit.value.denominator)) - 1
    return _relation(rf"{_print(value).latex} \approx {_decimal(decimal.value, places)}")


_PRINTERS: dict[Op, Callable[[Apply], _Text]] = {
    **dict.fromkeys(_CONNECTIVES, _connected),
    **dict.fromkeys((Op.ROW, Op.TRANSPOSE), _picked),
    **dict.fromkeys((Op.BESIDE, Op.ABOVE), _blocks),
    **dict.fromkeys((Op.UNIFORM_LAW, Op.BALL_LAW), _uniform),
    Op.IDENTITY: lambda term: _Text(f"I_{{{term.shape.rows}}}", _Level.INDEXED),
    Op.ONES: _ones,
    Op.ZEROS: lambda _: _Text(r"\mathbf{0}", _Level.ATOM),
    Op.ADD: _sum,
    Op.MUL: _scaled,
    Op.POWER: _power,
    Op.EXP: _exponential,
    Op.MATMUL: lambda term: _side_by_side(list(term.args)),
    Op.KRONECKER: lambda term: _Text(
        r" \otimes ".join(_at(_Level.PRODUCT, arg) for arg in term.args), _Level.HADAMARD
    ),
    Op.MEMBER: lambda term: _Text(
        f"{_at(_Level.ATOM, term.args[0])}_{{{_listed(term.args[1:])}}}", _Level.INDEXED
    ),
    Op.CALL: lambda term: _Text(
        _print(term.args[0]).latex + _bracketed(_listed(term.args[1:])), _Level.ATOM
    ),
    Op.CASES: _cases,
    Op.EXPECTATION: _average(r"\mathbb{E}", 1, "[]"),
    Op.COVARIANCE: _average(r"\operatorname{Cov}", 2, "()"),
    Op.PROBABILITY: _average(r"\mathbb{P}", 1, "()"),
    Op.DENSITY: _density,
    Op.ONE_OF: lambda term: _relation(
        rf"{_print(term.args[0]).latex} \in \{{{_listed(term.args[1:])}\}}"
    ),
    Op.ROUNDS_TO: _rounded,
    Op.HAS_LAW: lambda term: _relation(
        rf"{_given(term.args[:1], term.args[2:])} \sim {_print(term.args[1]).latex}"
    ),
    Op.INDEPENDENT: lambda term: _relation(r" \perp ".join(map(to_latex, term.args))),
}


def _binder(binder: Bind) -> _Text:
    variable, body = binder.variable, binder.body
    taken = {symbol.name for symbol in body.free - {variable} if symbol.shape == variable.shape}
    if variable.name in taken:
        names = (f"u_{{{count}}}" for count in range(len(taken) + 1))
        variable = replace(variable, name=next(name for name in names if name not in taken))
        body = instance(binder, variable)
    if binder.op == Op.DERIVATIVE:
        return _derivative(variable, body, binder)
    if binder.op in _BINDERS:
        return _filled(_BINDERS[binder.op], (variable, body, *binder.args), binder)
    assert isinstance(body, Apply)
    template = "_{#0} #1" if body.args[1] == TRUE else "_{#0 : #2} #1"
    name = r"\min" if binder.op == Op.MINIMISE else r"\arg\min"
    return _filled(name + template, (variable, *body.args), binder)


def _derivative(variable: Symbol, body: Term, binder: Bind) -> _Text:
    if variable.shape == SCALAR:
        template = r"\frac{\partial}{\partial #0} #1"
    elif body.shape == SCALAR:
        template = r"\nabla_{#0} #1"
    else:
        template = r"\frac{\partial}{\partial #0^\top} #1"
    text, point = _filled(template, (variable, body), binder), binder.args[0]
    if isinstance(point, Symbol) and point.name == variable.name:
        return text
    where = f"{to_latex(variable)} = {to_latex(point)}"
    return _Text(rf"\left. {text.latex} \right|_{{{where}}}", _Level.POWER)
