"""How each kind of term is laid out."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from derive.terms.build import HALF, MINUS_ONE, ONE, TRUE, ZERO, neg
from derive.terms.latex.spellings import BINDERS, CALLS, CONNECTIVES, TEMPLATES
from derive.terms.latex.text import Level, Text, bracketed, named, numeral, parsed, with_places
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term, is_statement
from derive.terms.walk import instance, rewrite

_LETTER_E = Symbol("e")
_SINGLE_SCRIPT = re.compile(r"([_^])\{([A-Za-z0-9])\}")


def to_latex(term: Term) -> str:
    if _LETTER_E in term.free:
        term = rewrite(term, _without_e)
    return _SINGLE_SCRIPT.sub(lambda script: script[1] + script[2], _print(term).latex)


def _without_e(term: Term) -> Term:
    match term:
        case Apply(Op.EXP, args):
            return Named(r"\exp(#0)", args, term)
        case Named("e", (), Named() as exponential):
            return exponential
    return term


def _print(term: Term) -> Text:
    if isinstance(term, Symbol):
        return named(term.name)
    if isinstance(term, Number):
        return numeral(term.value)
    if isinstance(term, Named):
        return _filled(term.template, term.args, term)
    if isinstance(term, Bind):
        return _binder(term)
    if term.op in CALLS:
        # A power after the brackets of a logarithm is often meant for its argument.
        level = Level.POWER if term.op == Op.LOG else Level.ATOM
        return Text(CALLS[term.op] + bracketed(_listed(term.args)), level)
    if term.op in TEMPLATES:
        return _filled(TEMPLATES[term.op], term.args, term)
    return _PRINTERS[term.op](term)


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(_print(term).latex for term in terms)


def _filled(source: str, args: tuple[Term, ...], term: Term) -> Text:
    form = parsed(source)
    latex = form.filled(lambda position: _print(args[position])) if args else named(source).latex
    return Text(latex, Level.RELATION if is_statement(term) else form.level)


def _sum(term: Apply) -> Text:
    first, *others = (_print(arg).at(Level.SUM) for arg in term.args)
    pieces = (f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in others)
    return Text(first + "".join(pieces), Level.SUM)


def _side_by_side(factors: list[Term]) -> Text:
    latex, level = "", Level.PRODUCT
    for position, factor in enumerate(factors, 1):
        text = _print(factor)
        is_scaled_array = bool(latex) and factor.shape != SCALAR and text.latex[0].isdigit()
        if is_scaled_array or text.level < (
            Level.OPERATOR if position == len(factors) else Level.PRODUCT
        ):
            text = Text(bracketed(text.latex), Level.ATOM)
        after_digit = latex[-1:].isdigit() and text.latex.startswith(r"\frac")
        latex += (r" \cdot " if text.latex[0].isdigit() or after_digit else " ") * bool(latex)
        latex, level = latex + text.latex, min(level, text.level)
    return Text(latex or "1", level)


def _divisor(term: Term) -> Term | None:
    is_reciprocal = isinstance(term, Apply) and term.op == Op.POWER and term.args[1] == MINUS_ONE
    if isinstance(term, Apply) and is_reciprocal and term.shape == SCALAR:
        return term.args[0]
    return None


def _scaled(term: Apply) -> Text:
    first, *rest = term.args
    if isinstance(first, Number) and first.value.numerator < 0:
        positive = rest if first == MINUS_ONE else [neg(first), *rest]
        inner = positive[0] if len(positive) == 1 else Apply(term.op, tuple(positive), term.shape)
        return Text("-" + _print(inner).at(Level.HADAMARD), Level.SUM)
    arrays = [arg for arg in term.args if arg.shape != SCALAR]
    if len(arrays) > 1:
        leading = _side_by_side([*(arg for arg in term.args if arg.shape == SCALAR), arrays[0]])
        texts = [leading.latex if leading.level > Level.OPERATOR else bracketed(leading.latex)]
        # A bare `\cdot` among arrays would be read as an inner product.
        others = map(_print, arrays[1:])
        texts += [t.at(Level.POWER if r"\cdot" in t.latex else Level.PRODUCT) for t in others]
        return Text(r" \odot ".join(texts), Level.HADAMARD)
    if len(term.args) == 2 and (divisor := _divisor(rest[0])):
        return _fraction(first, divisor)
    return _side_by_side(list(term.args))


def _fraction(numerator: Term, denominator: Term) -> Text:
    latex = rf"\frac{{{_print(numerator).latex}}}{{{_print(denominator).latex}}}"
    return Text(latex, Level.PRODUCT)


def _power(term: Apply) -> Text:
    base, exponent = term.args
    if term.shape == SCALAR or not term.shape.is_square:
        if exponent == MINUS_ONE:
            return _fraction(ONE, base)
        if exponent == HALF:
            return Text(rf"\sqrt{{{_print(base).latex}}}", Level.POWER)
        if term.shape == SCALAR or isinstance(exponent, Number):
            return _filled("#0^{#1}", term.args, term)
    return Text(
        rf"{_print(base).at(Level.INDEXED)}^{{\odot {_print(exponent).at(Level.ATOM)}}}",
        Level.POWER,
    )


def _exponential(term: Apply) -> Text:
    argument = _print(term.args[0]).latex
    if len(argument) < 24 and r"\frac" not in argument:
        return Text(f"e^{{{argument}}}", Level.POWER)
    return Text(r"\exp" + bracketed(argument), Level.ATOM)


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


def _picked(term: Apply) -> Text:
    matrix, row, column = _selection(term)
    if matrix is term:
        return _filled(r"#0^\top", term.args, term)
    if row and isinstance(matrix, Apply) and matrix.op == Op.SORTED:
        return _filled("#0_{(#1)}", (matrix.args[0], row), term)
    if row and column:
        return _filled("#0_{#1,#2}", (matrix, row, column), term)
    template = "#0_{#1}" if UNIT in matrix.shape else "#0_{#1,:}" if row else "#0_{:,#1}"
    return _filled(template, (matrix, row or column or ONE), term)


def _blocks(term: Apply) -> Text:
    def cells(row: Term) -> str:
        is_split = isinstance(row, Apply) and row.op == Op.BESIDE
        blocks = row.args if isinstance(row, Apply) and is_split else (row,)
        return " & ".join(_print(block).latex for block in blocks)

    rows = r" \\ ".join(map(cells, term.args if term.op == Op.ABOVE else (term,)))
    return Text(rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}", Level.ATOM)


def _cases(term: Apply) -> Text:
    if term.args[::2] == (ONE, ZERO) and term.args[-1] == TRUE:
        return _filled(r"\mathbb{1}[#0]", term.args[1:2], term)
    rows = (
        _print(value).latex + " & " + (r"\text{otherwise}" if test == TRUE else _print(test).latex)
        for value, test in zip(term.args[::2], term.args[1::2], strict=True)
    )
    return Text(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", Level.PRODUCT)


def _given(subjects: tuple[Term, ...], conditions: tuple[Term, ...]) -> str:
    return r" \mid ".join(map(_listed, filter(None, (subjects, conditions))))


def _average(name: str, count: int, brackets: str) -> Callable[[Apply], Text]:
    return lambda term: Text(
        name + bracketed(_given(term.args[:count], term.args[count:]), *brackets), Level.ATOM
    )


def _density(term: Apply) -> Text:
    law, point = (_print(arg).latex for arg in term.args)
    name, bracket, parameters = law.partition("(")
    if not bracket:
        return Text(f"{law}({point})", Level.ATOM)
    return Text(rf"{name}({point} \mid {parameters}", Level.ATOM)


def _uniform(term: Apply) -> Text:
    domain = _listed(term.args)
    if term.op == Op.BALL_LAW or term.shape != SCALAR:
        domain = ("B" if term.op == Op.BALL_LAW else f"[{domain}]") + f"^{{{term.shape.rows}}}"
    return Text(rf"\mathrm{{Uniform}}({domain})", Level.ATOM)


def _ones(term: Apply) -> Text:
    rows, columns = (rf"\mathbf{{1}}_{{{size}}}" for size in term.shape)
    if term.shape.columns == UNIT:
        return Text(rows, Level.INDEXED)
    return Text(f"{rows} " * (term.shape.rows != UNIT) + rf"{columns}^\top", Level.PRODUCT)


def _connected(term: Apply) -> Text:
    if not term.args:
        return Text("0 = 0" if term.op == Op.AND else "0 = 1", Level.RELATION)
    parts = (_print(arg).at(Level.RELATION) for arg in term.args)
    return Text(f" {CONNECTIVES[term.op]} ".join(parts), Level.LOGIC)


def _relation(latex: str) -> Text:
    return Text(latex, Level.RELATION)


def _rounded(term: Apply) -> Text:
    value, decimal, unit = term.args
    assert isinstance(decimal, Number) and isinstance(unit, Number)
    places = len(str(unit.value.denominator)) - 1
    return _relation(rf"{_print(value).latex} \approx {with_places(decimal.value, places)}")


_PRINTERS: dict[Op, Callable[[Apply], Text]] = {
    **dict.fromkeys(CONNECTIVES, _connected),
    **dict.fromkeys((Op.ROW, Op.TRANSPOSE), _picked),
    **dict.fromkeys((Op.BESIDE, Op.ABOVE), _blocks),
    **dict.fromkeys((Op.UNIFORM_LAW, Op.BALL_LAW), _uniform),
    Op.IDENTITY: lambda term: Text(f"I_{{{term.shape.rows}}}", Level.INDEXED),
    Op.ONES: _ones,
    Op.ZEROS: lambda _: Text(r"\mathbf{0}", Level.ATOM),
    Op.ADD: _sum,
    Op.MUL: _scaled,
    Op.POWER: _power,
    Op.EXP: _exponential,
    Op.MATMUL: lambda term: _side_by_side(list(term.args)),
    Op.KRONECKER: lambda term: Text(
        r" \otimes ".join(_print(arg).at(Level.PRODUCT) for arg in term.args), Level.HADAMARD
    ),
    Op.MEMBER: lambda term: Text(
        f"{_print(term.args[0]).at(Level.ATOM)}_{{{_listed(term.args[1:])}}}", Level.INDEXED
    ),
    Op.CALL: lambda term: Text(
        _print(term.args[0]).latex + bracketed(_listed(term.args[1:])), Level.ATOM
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


def _binder(binder: Bind) -> Text:
    variable, body = binder.variable, binder.body
    taken = {symbol.name for symbol in body.free - {variable} if symbol.shape == variable.shape}
    if variable.name in taken:
        names = (f"u_{{{count}}}" for count in range(len(taken) + 1))
        variable = replace(variable, name=next(name for name in names if name not in taken))
        body = instance(binder, variable)
    if binder.op == Op.DERIVATIVE:
        return _derivative(variable, body, binder)
    if binder.op in BINDERS:
        return _filled(BINDERS[binder.op], (variable, body, *binder.args), binder)
    assert isinstance(body, Apply)
    template = "_{#0} #1" if body.args[1] == TRUE else "_{#0 : #2} #1"
    name = r"\min" if binder.op == Op.MINIMISE else r"\arg\min"
    return _filled(name + template, (variable, *body.args), binder)


def _derivative(variable: Symbol, body: Term, binder: Bind) -> Text:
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
    return Text(rf"\left. {text.latex} \right|_{{{where}}}", Level.POWER)
