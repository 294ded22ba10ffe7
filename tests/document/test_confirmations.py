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
