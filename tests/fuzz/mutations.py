"""Small edits to the text of a claim and of its givens. Most make a true claim false."""

import re
from dataclasses import replace

from tests.fuzz.claims import Claim

# Commands, the names in their braces, and the words of a given are no letters to edit.
_LETTER = re.compile(
    r"\\(?:math\w+|operatorname|text|begin|end|overset)\{[^}]*\}| is [a-z -]+"
    r"|(\\(?:alpha|beta|lambda|mu|sigma|theta|Sigma)\b)|\\[A-Za-z]+|([A-DF-HJ-OQ-SU-Za-cf-z])"
)
_IN_PLACE_OF_A_LETTER = [
    *["(-@)", "(@ - 1)", "(@ + 1)", "(1 - @)", "(2 @)", "(-2 @)", "(@^2)", "(@^3)", "(@^{-1})"],
    *["(@^T)", "|@|", r"\sqrt{@}", r"(\log @)", r"(\sin @)", r"\max(@, 0)", r"\lfloor @ \rfloor"],
    *["(@ - #)", "(@ + #)", "(@ #)", "(@ / #)", "#", "#", "0", "1", "(-1)", r"\frac{1}{2}"],
]
_FUNCTIONS = [r"\sin", r"\cos", r"\tan", r"\exp", r"\log", r"\tanh", r"\arctan", r"\Phi"]
_SLIPS = {
    r"\d+": ["0", "1", "2", "3", "4", "{-1}", "{-2}", r"{\frac{1}{2}}", r"{\frac{3}{2}}"],
    r"\+": ["-"],
    r"-": ["+", ""],
    r"\\leq?\b": ["<", "<", "=", r"\ge"],
    r"\\geq?\b": [">", ">", "=", r"\le"],
    r"<": [r"\le ", ">"],
    r">": [r"\ge ", "<"],
    r" = ": [r" \le ", r" \ge ", r" \ne "],
    r"\\(succ|prec)eq": [r"\succ", r"\prec"],
    r"\\Rightarrow": [r"\iff"],
    r"\^(T|\\top)": ["", "^{-1}"],
    r"\^\{-1\}": ["", "^T", r"^\dagger "],
    r"\^\\dagger": ["^{-1}", "^T"],
    r"\\infty": ["1", "2", r"{-\infty}", r"\pi"],
    r"_0\b": [r"_{-\infty}", "_{-1}"],
    r"\\pi\b": [r"{2\pi}", r"{3\pi}", "1"],
    r"\^n\b": ["^{n-1}", "^{n+1}", r"^\infty "],
    r"\\min": [r"\max"],
    r"\\max": [r"\min"],
    r"\\sum": [r"\prod"],
    r"\\det|\\operatorname\{(tr|rank)\}": [r"\det", r"\operatorname{tr}", r"\operatorname{rank}"],
    r"\\(sin|cos|tan|exp|log|tanh|arctan|Phi)\b": _FUNCTIONS,
    r"(?<!\\)\|([^|]+)\|": [r"(\1)"],
    r"\\mid [^])]+": [""],
}
_ANY_REAL = r" \in \mathbb{R}"
_WEAKENINGS = {
    r">": [r"\ge "],
    r"<": [r"\le "],
    r"(>|\\ge|\\ne) *\d+": [_ANY_REAL, _ANY_REAL, r"\ne 0", "< 0", r"\ge 0", "> -1", "> 0"],
    r"\\mathbb\{N\}": [r"\mathbb{Z}", r"\mathbb{R}", r"[1, \infty)"],
    r"\\mathbb\{Z\}": [r"\mathbb{R}"],
    r"\\in *\(([^()]*)\)": [r"\in [\1]", r"\in (\1]", r"\in [\1)", _ANY_REAL],
    r"\\in *\[[^][]*\]": [_ANY_REAL, r"\in [-1, 1]", r"\in [0, 2]"],
    r"\\in *\\\{([^{}]*)\\\}": [r"\in [\1]", r"\in \{\1, 2\}"],
    r"positive definite": ["positive semidefinite", "symmetric", "invertible"],
    r"positive semidefinite|orthogonal|diagonal|idempotent": ["symmetric", "invertible"],
    r"symmetric": ["skew-symmetric", "idempotent"],
    r"column rank": ["row rank"],
    r"\\succ\b": [r"\succeq"],
    r"\\overset\{iid\}\{\\sim\}": [r"\sim"],
    r"is iid": ["is random"],
    r"\\sim \\math\w+\{\w+\}\([^()]*\)": ["is random"],
    r"(?<!:) = (?!1, )": [r" \le ", r" \ge "],
}


def mutated(rng, claim):
    edits = [_slip, _slip, _one_letter, _every_letter, _every_letter, _weakened, _weakened]
    edits += [_without_a_given, _slip_in_a_given, _same_slip_throughout]
    original, count = claim, rng.choice([1, 1, 2, 3])
    for edit in rng.choices(edits, k=count):
        claim = edit(rng, claim)
    return claim if claim != original else mutated(rng, claim)


def edited(rng, text, table):
    """One match of one pattern of the table, replaced by one of its alternatives."""
    places = [(found, table[pattern]) for pattern in table for found in re.finditer(pattern, text)]
    if not places:
        return text
    found, alternatives = rng.choice(places)
    return text[: found.start()] + _filled(rng.choice(alternatives), found) + text[found.end() :]


def _filled(template, found):
    return re.sub(r"\\(\d)", lambda slot: found[int(slot[1])], template)


def _slip(rng, claim):
    return replace(claim, says=edited(rng, claim.says, _SLIPS))


def _same_slip_throughout(rng, claim):
    """Both sides change alike, so a rule that forgets a side condition still applies."""
    matches = [(m, _SLIPS[pattern]) for pattern in _SLIPS for m in re.finditer(pattern, claim.says)]
    if not matches:
        return claim
    found, alternatives = rng.choice(matches)
    new = _filled(rng.choice(alternatives), found)
    return replace(claim, says=claim.says.replace(found[0], new))


def _letters(text):
    return [found for found in _LETTER.finditer(text) if found.lastindex]


def _letters_replaced(rng, claim, everywhere):
    letters = _letters(claim.says)
    if not letters:
        return claim
    chosen, other = rng.choice(letters), rng.choice(letters)
    new = rng.choice(_IN_PLACE_OF_A_LETTER).replace("@", chosen[0]).replace("#", other[0])
    places = {m.start() for m in letters if m[0] == chosen[0] and (everywhere or m is chosen)}
    says = _LETTER.sub(lambda m: f"{{{new}}}" if m.start() in places else m[0], claim.says)
    return replace(claim, says=says)


def _one_letter(rng, claim):
    return _letters_replaced(rng, claim, everywhere=False)


def _every_letter(rng, claim):
    return _letters_replaced(rng, claim, everywhere=True)


def _given_changed(rng, claim, change):
    """Changes one of the givens that share a letter with the claim."""
    used = {found[0] for found in _letters(claim.says)}
    options = [
        (at, new)
        for at, line in enumerate(claim.given)
        if any(found[0] in used for found in _letters(line)) and (new := change(line)) != line
    ]
    if not options:
        return claim
    at, new = rng.choice(options)
    return Claim(claim.says, tuple(filter(None, (*claim.given[:at], new, *claim.given[at + 1 :]))))


def _weakened(rng, claim):
    return _given_changed(rng, claim, lambda line: edited(rng, line, _WEAKENINGS))


def _slip_in_a_given(rng, claim):
    return _given_changed(rng, claim, lambda line: edited(rng, line, _SLIPS))


def _without_a_given(rng, claim):
    is_declaration = re.compile(r":=|\\in \\mathbb\{R\}").search
    return _given_changed(rng, claim, lambda line: line if is_declaration(line) else "")
