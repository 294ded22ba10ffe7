"""Values as text that a reader can check by hand."""

from flint import arb, fmpq

from numeric.matrices import Matrix, entries_of
from numeric.scalars import Scalar, known_sign
from numeric.truth import Divergent, Truth
from numeric.values import Family, Polynomial, Value

_LONGEST_FRACTION = 24  # characters
_MOST_ENTRIES = 64
_LARGEST_EXPONENT = arb(10) ** 10**9


def shown(value: Value, digits: int = 6) -> str:
    match value:
        case Truth():
            return "true" if value > Truth.UNKNOWN else "false"
        case Divergent():
            return {1: "∞", -1: "-∞"}.get(value.sign, f"nothing ({value})")
        case Matrix() if len(value.entries) > _MOST_ENTRIES:
            first = ", ".join(shown(entry, digits) for entry in value.entries[:4])
            return f"a {value.height}×{value.width} matrix ({first}, ...)"
        case Matrix(width=1):
            return "(" + ", ".join(shown(entry, digits) for entry in value.entries) + ")"
        case Matrix():
            rows = (", ".join(shown(entry, digits) for entry in row) for row in value.rows())
            return "[" + "; ".join(rows) + "]"
        case Family():
            return "; ".join(shown(member, digits) for member in value.members[:_MOST_ENTRIES])
        case Polynomial():
            return _polynomial(value)
    return _scalar(value, digits)


def shown_apart(left: Value, right: Value) -> tuple[str, str]:
    """Two sides, with as many digits as it takes to tell them apart."""
    for digits in (6, 12, 24, 48, 70):
        texts = shown(left, digits), shown(right, digits)
        if texts[0] != texts[1]:
            return texts
    return shown(left), shown(right)


def _scalar(number: Scalar, digits: int) -> str:
    if type(number) is fmpq and number.height_bits() < 100:
        text = str(number)
        if len(text) <= _LONGEST_FRACTION:
            return text
    ball = arb(number)
    if not known_sign(ball) and ball.rad() < 1e-4:
        return "0"
    if not 1 / _LARGEST_EXPONENT < abs(ball) < _LARGEST_EXPONENT:
        return "an extreme number"
    return str(ball.str(digits, radius=False))


def _polynomial(function: Polynomial) -> str:
    single = not any(any(monomial) for monomial in function.monomials)
    terms = []
    for monomial, coefficient in zip(function.monomials, function.coefficients, strict=True):
        if any(known_sign(entry) != 0 for entry in entries_of(coefficient)):
            powers = [
                ("t" if single else f"t{index + 1}") + (f"^{count}" if count > 1 else "")
                for index in sorted(set(monomial))
                for count in [monomial.count(index)]
            ]
            factor = [] if powers and shown(coefficient) == "1" else [shown(coefficient)]
            terms.append(" ".join([*factor, *powers]))
    return "t ↦ " + (" + ".join(terms).replace("+ -", "- ") or "0")
