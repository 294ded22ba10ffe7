import pytest

from derive.document.checker import check_text


def test_a_proof_names_the_inferred_definition_that_it_uses():
    _, step = check_text("$$s = a + b$$\n\n$$s^2 = a^2 + 2ab + b^2$$")
    assert step.verdict == "proved"
    assert "line 1 is a definition" in step.conditions


def test_a_step_is_shown_without_the_results_that_were_written_into_it():
    text = r"$$p(k) = 2^{-k}$$ $$\sum_{k=1}^n k \, p(k) = \sum_{k=1}^n \frac{k}{2^k}$$"
    _, step = check_text(text)
    assert step.reason == "conditional"
    assert "p(k)" in step.read_as


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        (r"$$\sqrt{x^2} = -x, \quad x \le 0$$", r"x\le0"),
        ("Let $A$ be symmetric.\n# Next\n$$A^T B^T = (B A^T)^T$$", "`A is symmetric`"),
        (r"$$g(x) = x^2 \quad \text{if } x > 0$$ $$g(-1) + 1 = 2$$", "`x>0`"),
    ],
)
def test_a_proof_lists_what_it_took_from_the_text(text, condition):
    (proved,) = (step for step in check_text(text) if step.verdict == "proved")
    assert any(condition in each for each in proved.conditions)
