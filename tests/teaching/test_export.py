import pytest

import derive
from derive.document.checker import check_text
from derive.results import result


@pytest.mark.parametrize("name", ["least_squares", "nearest_distance", "prediction_error"])
@pytest.mark.parametrize(("method", "path"), [("to_markdown", "a.md"), ("to_latex", "a.tex")])
def test_an_export_passes_the_check(name, method, path):
    derivation = result(name).derivation
    text = getattr(derivation, method)()
    verdicts = [step.verdict for step in check_text(text, path) if step.verdict != "given"]
    assert set(verdicts) == {"proved"}
    assert len(verdicts) == text.count(r"\because") > len(derivation.steps)


@pytest.mark.parametrize(("method", "path"), [("to_markdown", "a.md"), ("to_latex", "a.tex")])
def test_remarks_stay_words_and_definitions_stay_in_force(method, path):
    derivation = derive.Derivation("100% of $1 = 2$", given=r"a \in \mathbb{R}")
    derivation.remark(r"Not maths: $a = a + 1$, <!-- derive a = 0 --> \[1 = 2\]")
    derivation.step("b := 2a")
    derivation.step("b - a = a")
    verdicts = {step.verdict for step in check_text(getattr(derivation, method)(), path)}
    assert verdicts == {"given", "proved"}


def test_a_false_derivation_is_not_exported():
    derivation = derive.Derivation()
    derivation.step("1 + 1 = 3")
    with pytest.raises(derive.CheckFailed):
        derivation.to_latex()
