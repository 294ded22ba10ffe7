"""The letters, words and signs of LaTeX, and the one spelling that each is read under."""

import unicodedata
from functools import lru_cache
from string import ascii_letters


def spaced(texts: str) -> frozenset[str]:
    return frozenset(texts.split())


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


BOLD = "\\boldsymbol "  # the prefix of a bold letter
GREEK = commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi"
    " pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell imath jmath"
    " Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
LETTERS = GREEK | frozenset(ascii_letters)
DIGITS = frozenset("0123456789")
TRANSPOSES = ("T", r"\top")
ACCENTS = commands("hat bar tilde dot ddot check breve underline acute grave mathring")
FUNCTION_COMMANDS = commands(
    "exp log ln lg sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth det min max"
    " sup inf arg lim argmin argmax tr Tr trace rank diag sign sgn erf Var var Cov cov Corr KL"
    " softmax median"
)
PROSE = spaced(
    "if when whenever for forall forany foreach forevery where with and or otherwise else"
    " then so since because as by from thus hence therefore ie eg st suchthat subjectto iff"
    " the we"
)
SILENT = commands(
    ", ; : ! > / limits nolimits displaystyle textstyle scriptstyle scriptscriptstyle nonumber"
    " notag thinspace enspace medspace thickspace negthinspace space hfill strut"
    " mathstrut allowbreak hline small large Large footnotesize normalsize middle big bigl bigr"
    " bigm Big Bigl Bigr Bigm bigg biggl biggr biggm Bigg Biggl Biggr Biggm"
) | {"~", "$", "\\ ", "\\\n", "\\\t", "\\\r", "\u200b", "\u2061", "\u2062", "\ufeff"}

_SYNONYMS = {
    "-": "− – — ‐",
    "'": r"′ ’ \prime",
    "*": r"∗ \ast \star ⋆",
    ",": "、",
    ".": "。",
    ":": r"\colon",
    "/": r"÷ \div ∕",
    "<": r"\lt",
    ">": r"\gt",
    "[": r"\lbrack 【 \llbracket",
    "]": r"\rbrack 】 \rrbracket",
    "|": r"\vert ∣",
    ":=": r"\triangleq \coloneqq \coloneq \defeq \eqdef ≜ ≔ ≝",
    r"\|": r"\Vert ‖ ∥ \parallel",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    r"\langle": "⟨ 〈",
    r"\rangle": "⟩ 〉",
    r"\le": r"\leq \leqslant \leqq ≤ ⩽ ≦",
    r"\ge": r"\geq \geqslant \geqq ≥ ⩾ ≧",
    r"\ne": r"\neq ≠",
    r"\approx": r"≈ \simeq \approxeq ≃ \thickapprox",
    r"\equiv": "≡",
    r"\propto": r"∝ \varpropto",
    r"\sim": r"∼ \thicksim",
    r"\succ": "≻",
    r"\prec": "≺",
    r"\succeq": r"⪰ ≽ \succcurlyeq",
    r"\preceq": r"⪯ ≼ \preccurlyeq",
    r"\gg": "≫",
    r"\ll": "≪",
    r"\in": "∈",
    r"\notin": "∉",
    r"\perp": r"⊥ ⟂ ⫫ \bot \indep \Perp",
    r"\to": r"\rightarrow \longrightarrow → ⟶",
    r"\gets": r"\leftarrow \longleftarrow ←",
    r"\Rightarrow": r"\implies \Longrightarrow ⇒ ⟹",
    r"\Leftarrow": r"\impliedby \Longleftarrow ⇐",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow ⇔ ⟺",
    r"\land": r"\wedge \cap ∧ ∩",
    r"\lor": r"\vee \cup ∨ ∪",
    r"\cdot": r"· ⋅ ∙ \cdotp \bullet \centerdot",
    r"\times": "×",
    r"\odot": r"⊙ \circ ∘",
    r"\otimes": "⊗",
    r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm … ⋯",
    r"\top": r"\intercal ⊤",
    r"\dagger": r"† \dag",
    r"\infty": "∞",
    r"\partial": "∂",
    r"\nabla": r"∇ \triangledown \bigtriangledown",
    r"\sum": "∑",
    r"\prod": "∏",
    r"\int": "∫",
    r"\sqrt": "√",
    r"\pm": "±",
    r"\forall": "∀",
    r"\because": "∵",
    r"\quad": r"\qquad",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\hat": r"\widehat",
    r"\bar": r"\overline \widebar",
    r"\tilde": r"\widetilde",
    r"\ell": "ℓ",
    r"\lambda": "λ",
    r"\Lambda": "Λ",
    r"\emptyset": r"\varnothing ∅",
    r"\mathbb{R}": r"\R \Reals \reals ℝ",
    r"\mathbb{N}": "ℕ",
    r"\mathbb{Z}": r"\Z ℤ",
    r"\mathbb{E}": r"\E 𝔼",
    r"\mathbb{P}": r"\Pr ℙ",
    r"\mathbb{1}": "𝟙",
    r"\mathcal{N}": "𝒩",
    "\\\\": r"\cr \newline",
}


def _greek_character(command: str) -> str | None:
    case = "CAPITAL" if command[1].isupper() else "SMALL"
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {command[1:].upper()}")
    except KeyError:
        return None


SPELLINGS = {
    **{character: name for name in GREEK if (character := _greek_character(name))},
    **{f"\\var{name[1:]}": name for name in GREEK if name[1].isupper()},
    **{name: name[1:] for name in FUNCTION_COMMANDS},
    **{other: usual for usual, others in _SYNONYMS.items() for other in others.split()},
}


_NAME_PREFIXES = (
    BOLD,
    "\\math",
    *(letter + " " for letter in GREEK),
    *(accent + "{" for accent in ACCENTS),
)


@lru_cache(maxsize=4096)
def unbolded(text: str) -> str:
    return text.replace(BOLD, "")


def is_word(text: str) -> bool:
    return len(text) > 1 and text[0] in LETTERS


@lru_cache(maxsize=1024)
def is_name(text: str) -> bool:
    """Whether a token can name a quantity: a letter in any font, or a word."""
    return (
        text in LETTERS or text.startswith(_NAME_PREFIXES) or (is_word(text) and text not in PROSE)
    )
