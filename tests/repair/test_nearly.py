import pytest


@pytest.mark.parametrize(
    ("formula", "given"),
    [
        ("E[uv] = E[u] E[v]", r"\operatorname{Cov}(u, v) = 0"),
        ("E[u^2 v] = E[u^2] E[v]", r"u \perp v"),
        (r"\nabla_w w^T A w = 2Aw", "A is symmetric"),
        (r"A^\dagger A = I", "A is invertible"),
        (r"X^\dagger X = I", "X is full column rank"),
        (r"\sqrt{x^2} = x", r"x \ge 0"),
        ("(A + B)(A - B) = A^2 - B^2", "A B = B A"),
    ],
)
def test_one_more_given_is_named_and_does_serve(checked, formula, given):
    (step,) = checked(formula)
    assert step.verdict == "refuted"
    assert step.nearly == (f"it holds with the given `{given}`",)
    assert checked(formula, given)[0].verdict == "proved"


@pytest.mark.parametrize(
    ("formula", "statement"),
    [
        (r"\|z\|^2 = n", r"it holds in expectation: \mathbb{E}[\|z\|^2] = n"),
        (r"\|z\|^2 = 2n", r"what holds in expectation is \mathbb{E}[\|z\|^2] = n"),
        (r"\frac{n-1}{n} s = s", r"the left side tends to the right as n \to \infty"),
        (r"\sum_{k=1}^n k = n^2/2", r"the ratio of the sides tends to 1 as n \to \infty"),
    ],
)
def test_in_expectation_and_in_the_limit(checked, formula, statement):
    (found,) = checked(formula)[0].nearly
    assert found.endswith(statement)


@pytest.mark.parametrize("formula", [r"\sum_{k=1}^n k = n^2", "a + 1 = a", "(AB)^T = 2 B^T A^T"])
def test_nothing_is_said_of_a_step_that_is_plainly_false(checked, formula):
    (step,) = checked(formula)
    assert (step.verdict, step.nearly) == ("refuted", ())


def test_a_given_that_contradicts_the_others_is_not_offered(checked):
    (step,) = checked(r"\sqrt{r^2} = r", "r^3 = -8")
    assert (step.verdict, step.nearly) == ("refuted", ())
