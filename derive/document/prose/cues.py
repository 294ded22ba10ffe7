"""What the plainest prose around a formula says of it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Flag, auto

from derive.read.pieces import Formula

_REACH = 300  # characters of prose that are looked at
_MARKUP = re.compile(r"\]\([^()\s]*\)|\\(?:emph|textbf|textit|label\{[^{}]*)|[\[\]{}*_~]")
_SENTENCE_END = re.compile(
    r"(?<!\.[a-z])(?<!\beq)[.!?](?=\s+[A-Z#\\]|\s*\n\s*\n)|[。！？]|\n\s*\n(?=\s*[^\sa-z])"
)
_FULL_STOP = re.compile(r"(?<!\\right)\.\s*(?:\\end\{\w+\*?\}\s*)*$")


class Cue(Flag):
    NONE = 0
    IN_PASSING = auto()  # stands inline, and nothing says that it follows from anything
    CASE = auto()  # holds for the moment only: "if", "for"
    CONDITION = auto()  # is imposed, not derived
    DEFINITION = auto()
    CONSEQUENCE = auto()  # is worked out from what went before
    REARRANGEMENT = auto()  # is the equation before it in another form
    SUBSTITUTION = auto()  # draws on something else as well
    STATIONARY = auto()  # comes of setting a derivative to zero
    LOOSE = auto()  # is not meant exactly, or is said to be false
    INDEPENDENCE = auto()
    STRUCTURE = auto()  # of some matrix
    GEOMETRY = auto()  # of some vector: its length, its angle to another, or its mean
    SIMPLEX = auto()  # entries that add up to one
    THEOREM = auto()
    CONCLUSION = auto()
    PROOF = auto()
    SECTION = auto()  # a heading, or the end of a proof


def _words(english: str, chinese: str) -> re.Pattern[str]:
    """Any of some comma-separated patterns. The English ones match whole words only."""
    whole = "|".join(word.strip() for word in english.split(","))
    return re.compile(rf"\b(?:{whole})\b|{'|'.join(chinese.split())}", re.IGNORECASE)


def _heading(names: str) -> re.Pattern[str]:
    """At the head of a line, or as an environment, whose braces `plain` has taken away."""
    return re.compile(rf"(?:^|\n)[#> ]*(?:{names})|\\begin(?:{names.lower()})")


# What the clause that leads up to a formula says.
_LEADING = {
    Cue.CASE: _words(
        "if, iff, when, whenever, unless, for, at, cases?, until, either, or, with",
        "若 如果 当 对于",
    ),
    Cue.CONDITION: _words(
        r"""let, letting, suppose, supposing, assum\w+, set, setting, solve, such that, s\.t,
        subject to, satisf\w+, requir\w+, constrain\w+, conditions?, want, need, must, equate,
        equating, hypothes[ie]s, consider, choose, choosing, pick, provided, called, said,
        impos\w+, roots?, solutions? (?:of|to), the equation(?! ?[\\(]), whether, find, if, iff,
        when, whenever, unless""",
        "假设 假定 令 设 使得 满足 约束 条件 若 如果 当",
    ),
    Cue.DEFINITION: _words(r"defin\w+, denot\w+, write, where, let, call", "定义 记 其中 令"),
}
# What the sentence says, before or after the formula.
_SURROUNDING = {
    Cue.REARRANGEMENT: _words("vice versa, equivalently, rearranging, solving for", "移项 解得"),
    Cue.SUBSTITUTION: _words(
        r"appl(?:y|ying|ied), plug\w*, substitut\w+, insert\w*, using", "代入"
    ),
    Cue.STATIONARY: _words(
        r"(?:set|setting|equat\w+) .*to \$?(?:zero|0), first.order conditions?",
        "等于0 等于零 为0 为零",
    ),
    Cue.LOOSE: _words(
        r"""(?<!add )(?<!adds )(?<!sum )(?<!sums )up to, constants? terms?, drop\w*, ignor\w+,
        omit\w*, neglect\w*, approximat\w+,
        roughly, taylor, not (?:true|hold|generally|in general|necessarily|always|the case),
        (?:thr[eo]w\w*|left|leav\w+) (?:away|out), discard\w*, first.order terms?, to first order,
        lineari[sz]\w+, for (?:small|large), nor, cannot, for (?:which|what),
        wrong\w*, false, fails?, incorrect\w*, mistake\w*, tempt\w+, fallacy, abuse, mod,
        modulo, (?:cross|vector) products?""",
        "近似 忽略 错误 不成立 常数项",
    ),
}
# What any of the prose since the last formula says.
_PRECEDING = {
    Cue.INDEPENDENCE: _words(r"independen\w+, uncorrelated, i\.?i\.?d", "独立 不相关"),
    Cue.STRUCTURE: _words(
        r"""orthogonal\w*, orthonormal, unitary, idempotent, projections?, diagonal\w*, eigen\w+,
        SVD, QR, cholesky, decompositions?, commut\w+, rotations?, permutations?""",
        "正交 幂等 对角 特征 分解",
    ),
    Cue.GEOMETRY: _words(
        r"""unit, normali[sz]ed, standardi[sz]ed, perpendicular\w*, orthogonal\w*, orthonormal,
        right angles?, cent(?:re|ere)d, (?:zero.mean|mean.zero), (?:length|norm) (?:one|1)""",
        "单位向量 垂直 正交 中心化 标准化 归一",
    ),
    Cue.SIMPLEX: _words(
        "one-hot, multino(?:ulli|mial), categorical, dirichlet, simplex, sums? to (?:one|1)",
        "独热 归一",
    ),
    Cue.THEOREM: _heading("Theorem|Thm|Lemma|Proposition|Corollary|Claim|定理|引理"),
    Cue.CONCLUSION: _words("then", "则 那么"),
    Cue.PROOF: _heading("Proof|证明"),
    Cue.SECTION: re.compile(
        r"\n#+ (?!Proof|证明)|\\(?:endproof|chapter|(?:sub)*section)|Q\.?E\.?D|∎"
    ),
}
_CONSEQUENCE = _words(
    r"""then, thus, hence, therefore, so(?! that), gives?, yields?, becomes?, it follows,
    we (?:have|get|obtain|find|see), simplif\w+, re-?writ\w+, expand\w*, rearrang\w+, reduces to,
    i\.e, that is, namely, impl(?:y|ies), means, equivalently, solving, plugging, substituting""",
    "则 那么 所以 因此 可得 得到 解得 即",
)
_LOOSE_NOTATION = re.compile(
    r""" \s (?: [Oo] | \\Theta | \\mathcal\{O\} ) \s \(       # an order of magnitude
    | \+ \s ([Cc]) \s = \s .* \+ \s \1 \s $                    # a constant that takes up others
    | ^ [^a-zA-Z]* \d \s \\frac (?: \\frac | [^a-zA-Z] )* $    # a mixed number
    | \s (?: sin | cos | tan ) \s (?: \( \s )? \d \s \d \s     # degrees
    """,
    re.VERBOSE,
)


def plain(prose: str) -> str:
    return _MARKUP.sub("", prose)


@dataclass(frozen=True)
class Narrative:
    """Where the prose stands at a formula."""

    sentence: str = ""  # up to the end of the formula, which is shown between dollars
    cues: Cue = Cue.NONE
    is_over: bool = False  # the formula ended the sentence
    in_theorem: bool = False
    in_conclusion: bool = False  # of that theorem: after "then"
    is_display: bool = False

    def reaching(self, formula: Formula) -> Narrative:
        *finished, lead = _SENTENCE_END.split(plain(formula.before[-_REACH:]))
        starts_anew = lead.lstrip()[:1].isupper() or ("\n\n" in lead and not lead.strip())
        is_apart = self.is_display and starts_anew
        sentence = (lead if finished or self.is_over or is_apart else self.sentence + lead)[
            -_REACH:
        ]
        found = _cues(formula, sentence)
        is_short = len(formula.text) < 40 and "$" not in formula.text
        goes_on = self.in_theorem and not found & (Cue.PROOF | Cue.THEOREM | Cue.SECTION)
        in_theorem = goes_on or (Cue.THEOREM in found and Cue.PROOF not in found)
        return Narrative(
            f"{sentence}${formula.text.strip() if is_short else '…'}$",
            found,
            formula.display and _FULL_STOP.search(formula.text[-40:]) is not None,
            in_theorem,
            in_theorem and (Cue.CONCLUSION in found or (goes_on and self.in_conclusion)),
            formula.display,
        )

    def may_start_conclusion(self, earlier: Narrative) -> bool:
        """A theorem concludes from "then" on; without that word, in its last main display."""
        if not self.in_theorem or (earlier.in_conclusion and Cue.THEOREM not in self.cues):
            return False
        is_main = self.is_display and Cue.DEFINITION not in self.cues
        return self.in_conclusion or is_main or Cue.THEOREM in self.cues


def rest_of_sentence(formula: Formula) -> str:
    return _SENTENCE_END.split(plain(formula.after[:_REACH]))[0]


def _cues(formula: Formula, sentence: str) -> Cue:
    clause = _CONSEQUENCE.split(sentence)[-1]
    whole = f"{sentence} {rest_of_sentence(formula)}"
    searches = ((_LEADING, clause), (_SURROUNDING, whole), (_PRECEDING, plain(formula.before)))
    found = Cue.CONSEQUENCE if _CONSEQUENCE.search(sentence) else Cue.NONE
    if not formula.display and not found and any(map(str.isalpha, sentence)):
        found = Cue.IN_PASSING
    if formula.after.lstrip().startswith(("?", "？")):
        found |= Cue.LOOSE
    for table, text in searches:
        for cue, pattern in table.items():
            found |= cue if pattern.search(text) else Cue.NONE
    return found


def notation_cues(relation: str) -> Cue:
    """Takes tokens with spaces between them."""
    return Cue.LOOSE if _LOOSE_NOTATION.search(relation) else Cue.NONE


def remark_cues(remark: str) -> Cue:
    """A remark inside a formula has lost its spaces."""
    found = Cue.NONE
    if re.search(
        r"^\(?(?:if|when|unless|assum|suppos|given)|const|drop|approx|wrong", remark, re.I
    ):
        found |= Cue.LOOSE
    return found | Cue.INDEPENDENCE if re.search("indep|iid|uncorr", remark, re.I) else found
