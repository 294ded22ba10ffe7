"""Other ways to write the same formula."""

from tests.fuzz.mutations import edited

_PLAIN = r"[^{}()|&\\]+"  # text that opens and closes nothing
_END = r"(?= [-+=] |$)"  # of a summand
_CLOSE = rf"\){_END}"
_SPELLINGS = {
    r"\^(T\b|\\top\b)": [r"^\top ", r"^{\top}", r"^\mathsf{T}", r"^{\mathrm{T}}", r"^\intercal "],
    r"\\frac\b": [r"\dfrac", r"\tfrac"],
    rf"\\frac\{{({_PLAIN})\}}\{{({_PLAIN})\}}(?![_^'!])": [r"{\1 \over \2}"],
    r"\\frac\{(\d)\}\{(\d)\}": [r"\frac\1\2 "],
    r"\\operatorname\{tr\}": [r"\mathrm{Tr}", r"\text{tr}", r"\operatorname{trace}", r"{\rm tr}"],
    r"\\operatorname\b": [r"\mathrm", r"\text"],
    r"\\log\b": [r"\ln", r"\operatorname{log}"],
    r"\\det\b": [r"\operatorname{det}", r"\mathrm{det}"],
    r"\\cdot\b": [r"\times", "·", "*"],
    r"\\odot\b(?=[^}]*$)": [r"\circ", "⊙"],
    r"\\le\b": [r"\leq", r"\leqslant", "≤", "<="],
    r"\\ge\b": [r"\geq", r"\geqslant", "≥", ">="],
    r"\\mathbb\{1\}": [r"\mathbf{1}", r"\mathbb{I}", r"\mathds{1}"],
    r"(?<![\w{\\])E\[": [r"\mathbb{E}[", r"\operatorname{E}[", r"\mathrm{E}["],
    r"\\sum_": [r"\sum\limits_", r"\displaystyle\sum_", "∑_"],
    r"\\int_": [r"\int\limits_", "∫_"],
    r"\\dots\b": [r"\ldots", r"\cdots", "..."],
    r"\\dagger\b": ["†"],
    r"\\alpha\b": ["α"],
    r"\\theta\b": ["θ"],
    r"\\pi\b": ["π"],
    r"\\infty\b": ["∞"],
    r"\\hat\{": [r"\widehat{"],
    r"\\partial\b": ["∂"],
    r"\^2(?![\d.])": ["^{2}", "²"],
    r"(?<=[_^])([a-z0-9])": [r"{\1}"],
    r" - ": [" − ", "-", r" \, - \; "],
    r" \+ ": ["+", r" \!+\! ", "\n+ ", "~+~"],
    rf"(?<!left)\(({_PLAIN})\)": [r"\left(\1\right)", r"\big(\1\big)", r"\Bigl( \1 \Bigr)"],
    r"(?<=[-+=] )(\w) (?=[-+=] )": [r"\underbrace{\1}_{\text{this}} ", r"{\color{red} \1} "],
    rf"(?<=[-+=] )\(({_PLAIN})\)": [r"[\1]", r"\left\{\1\right\}", r"（\1）"],
    rf"(\\sin|\\cos|\\log)\((\w){_CLOSE}": [r"\1 \2", r"\1{\2}"],
    rf"(?:^|(?<=[-+=] ))\\frac\{{(\w)\}}\{{(\w)\}}{_END}": [r"\1/\2", r"{\1}/{\2}"],
    r"\\sqrt\{(\w)\}": [r"\sqrt \1"],
    rf"(?<![\w\\])e\^\{{({_PLAIN})\}}": [r"\exp(\1)", r"\mathrm{e}^{\1}", r"\exp\{\1\}"],
    r"\\binom\{(\w)\}\{(\w)\}": [r"{\1 \choose \2}", r"\dbinom \1\2"],
    r"\\sum_\{(\w)=1\}\^(\w)": [r"\sum^\2_{\1=1}", r"\sum_{1 \le \1 \le \2}"],
    r"\\frac\{\\partial\}\{\\partial t\}": [r"\frac{\mathrm{d}}{\mathrm{d}t}", r"\partial_t"],
    r"\^\{-1\}(?!\()": ["⁻¹"],
    r"_\{([a-z1]),([a-z1])\}": [r"_{\1\2}"],
    r"\\theta\b(?!\})": [r"\boldsymbol{\theta}", r"{\bm\theta}"],
    # Bars are paired only where the formula has just two.
    r"^([^|]*)(?<!left)\\\|([^|]+)\\\|(?![^|]*\|)": [r"\1\lVert \2\rVert ", r"\1\left\|\2\right\|"],
    r"^([^|]*)(?<!left)(?<!\\)\|([^|]+)\|(?![^|]*\|)": [
        r"\1\lvert \2\rvert ",
        r"\1\left|\2\right|",
    ],
}


def respelt(rng, latex):
    for _ in range(rng.randint(0, 6)):
        latex = edited(rng, latex, _SPELLINGS)
    return latex
