"""What some notation means in nearly every text, and so is seldom spelt out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from derive.read.alphabet import unbolded
from derive.read.rows import Tokens

_LETTER = r"\\?[A-Za-z]+"
_SUM = re.compile(r"\\(?:sum|prod) _ \{ ([a-z]) = 1 \} \^ \{? ?([A-Za-z]) ")
_MEAN = re.compile(rf"\\bar (?:\{{ )?({_LETTER}) (?:\}} )?+(?!_)")
_AVERAGED = re.compile(r"(?:\\mathbb\{E\}|E|Var|Cov) [(\[] (?:[(|] )?([A-Za-z]) ")


@dataclass(frozen=True)
class Custom:
    name: str
    given: str  # as an author could write it
    meaning: str

    @property
    def guess(self) -> str:
        return f"`{self.name}` is {self.meaning}"


@dataclass(frozen=True)
class _Usage:
    """The templates take the letters that `pattern` finds, and those of a sum or an average."""

    pattern: str
    name: str
    given: str
    meaning: str


_CENTRED = r"\sum_{{i=1}}^n ({0}_i - \bar {0}) ({1}_i - \bar {1})"
_SQUARED = _CENTRED.replace("{1}", "{0}")
_USAGES = (
    _Usage(
        r" s (?:_ ([xyz]) \^ 2|\^ 2 _ ([xyz])) ",
        "s_{0}^2",
        r"s_{0}^2 := \frac{{1}}{{n-1}} " + _SQUARED,
        "the sample variance",
    ),
    _Usage(
        r" s _ \{ ([xyz]) ,? ?([xyz]) \} ",
        "s_{{{0}{1}}}",
        r"s_{{{0}{1}}} := \frac{{1}}{{n-1}} " + _CENTRED,
        "the sample covariance",
    ),
    _Usage(
        r" S _ \{ ([xyz]) ([xyz]) \} ",
        "S_{{{0}{1}}}",
        "S_{{{0}{1}}} := " + _CENTRED,
        "the centred sum of products",
    ),
    _Usage(r" \\mu _ ([A-Z]) ", r"\mu_{0}", r"\mu_{0} := E[{0}]", "the mean"),
    _Usage(
        r" \\sigma (?:_ ([A-Z])|\^ 2 _ ([A-Z])) ",
        r"\sigma_{0}",
        r"\sigma_{0} := \sqrt{{\operatorname{{Var}}({0})}}",
        "the standard deviation",
    ),
    _Usage(
        r" (\\[sS]igma) _ \{ ([A-Z]) ,? ?([A-Z]) \} ",
        "{0}_{{{1}{2}}}",
        r"{0}_{{{1}{2}}} := \operatorname{{Cov}}({1}, {2})",
        "the covariance",
    ),
    _Usage(r" \\mu (?!_)", r"\mu", r"\mu := E[{random}]", "the mean of `{random}`"),
    _Usage(
        r" \\sigma (?!_|\^ 2 _|\()",
        r"\sigma",
        r"\sigma := \sqrt{{\operatorname{{Var}}({random})}}",
        "the standard deviation of `{random}`",
    ),
    _Usage(
        r" \\Sigma (?!_)",
        r"\Sigma",
        r"\Sigma := \operatorname{{Cov}}({random})",
        "the covariance matrix of `{random}`",
    ),
    _Usage(
        r"^(?=.* X (?!_)).* x (?:_ ([in]) |\^ \{ \( ([in]) \) \} )",
        "x_{0}",
        r"x_{0} := X_{{{0},:}}^\top, {0} = 1, \dots, {count}",
        "a row of `X`",
    ),
)


def customs(relation: Tokens) -> list[Custom]:
    text = _spaced(relation)
    total, averaged = _SUM.search(text), set(_AVERAGED.findall(text))
    known = {"count": total[2]} if total else {}
    known |= {"random": min(averaged)} if len(averaged) == 1 else {}
    found = []
    for usage in _USAGES:
        if set(re.findall(r"\{(count|random)\}", usage.given)) <= known.keys():
            for match in re.finditer(usage.pattern, text):
                letters = [letter for letter in match.groups() if letter]
                parts = (usage.name, usage.given, usage.meaning)
                found.append(Custom(*(part.format(*letters, **known) for part in parts)))
    means = (letter for each in found for letter in re.findall(r"\\bar (\w)", each.given))
    return list(dict.fromkeys([*(_mean(letter, "i", "n") for letter in means), *found]))


def sample_means(relations: Sequence[Tokens]) -> list[Custom]:
    r"""Each `\bar x` of the first relation, where the relations sum over the `x_i`."""
    whole = "".join(map(_spaced, relations))
    total = _SUM.search(whole)
    if total is None:
        return []
    letters = dict.fromkeys(_MEAN.findall(_spaced(relations[0])))
    summed = (letter for letter in letters if f"{letter} _ {total[1]} " in whole)
    return [_mean(letter, total[1], total[2]) for letter in summed]


def _mean(letter: str, index: str, count: str) -> Custom:
    name, total = rf"\bar{{{letter}}}", rf"\sum_{{{index}=1}}^{count} {letter}_{index}"
    return Custom(name, rf"{name} := \frac{{1}}{{{count}}} {total}", "the sample mean")


def _spaced(tokens: Tokens) -> str:
    return f" {' '.join(unbolded(token.text) for token in tokens)} "
