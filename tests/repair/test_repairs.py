import pytest

from derive.document.checker import check_text
from derive.document.options import Options

# The left side, the right side with its slip, and the right side as it is repaired.
SLIPS = {
    "sign": ("(a - b)^2", "a^2 + 2ab + b^2", "a^2 - 2ab + b^2"),
    "number": (r"\frac{d}{dx} x^3", "2x^2", "3x^2"),
    "lost factor": (r"\nabla_w \|Xw - y\|^2", "X^T(Xw - y)", "2X^T(Xw - y)"),
    "argument without braces": (r"\int_0^1 t^9 dt", r"\frac19", r"\frac1{10}"),
    "lost square": (r"\operatorname{Var}(au)", r"a \mathrm{Var}(u)", r"a^2 \mathrm{Var}(u)"),
    "transpose as the author spells it": (r"\nabla_w q^\top A w", "A q", r"A^\top q"),
    "transpose, by shape": (r"\nabla_w y^T X w", "X y", "X^T y"),
    "inverse": (r"\nabla_A \log \det A", "A^T", "A^{-T}"),
    "order, in sized brackets": ("(AB)^T", r"\big(A^T B^T\big)", r"\big(B^T A^T\big)"),
    "index": ("(A^T w)_j", r"\sum_{i=1}^n A_{ji} w_i", r"\sum_{i=1}^n A_{ij} w_i"),
    "bound": (r"\frac{n(n-1)}{2}", r"\sum_{k=1}^n k", r"\sum_{k=1}^{n-1} k"),
    "bracket": ("ab + ac", "a b + c", "a (b + c)"),
    "symbol": ("a(b + c)", "ab + bc", "ab + ac"),
    "lost term": (r"\sum_{k=1}^n (2k + 6)", "n^2", "n^2 + 7 n"),
    "stray term": ("(a - b)(a + b)", "a^2 - b^2 + c", "a^2 - b^2"),
    "lost condition": (
        r"E[\operatorname{Var}(v \mid u)]",
        "E[v^2] - E[E[v]^2]",
        r"E[v^2] - E[E[v \mid u]^2]",
    ),
    "stray condition": ("E[2u + v]", r"2 E[u] + E[v \mid u]", "2 E[u] + E[v]"),
    "array for a unit": ("A - AB", "A (A - B)", "A (I - B)"),
    "decimal": (r"\sqrt{2}", "1.514", "1.414"),
    "bracket that is never closed": ("(a + b) c", "c (b + a", "c (b + a)"),
    "bracket that closes nothing": ("(a + b) c", "ac + bc)", "ac + bc"),
}


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize(("left", "wrong", "right"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_undone_and_the_result_holds(checked, left, wrong, right):
    (step,) = checked(f"{left} = {wrong}")
    assert step.verdict in ("refuted", "suspect")
    assert squeezed(step.repair) == squeezed(f"{left} = {right}")
    assert [each.verdict for each in checked(step.repair)] == ["proved"]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("a^2 + b^2 > 2ab", r"a^2 + b^2 \ge 2ab"),
        (r"E[u^2] \le E[u]^2", r"E[u^2] \ge E[u]^2"),
        (r"a = b \iff a^2 = b^2", r"a = b \Rightarrow a^2 = b^2"),
        (r"(a + b)^2 \le a^2 + b^2", r"(a + b)^2 \le 2(a^2 + b^2)"),
        (r"(2w)_i = 3 w_i, i = 1, \dots, n", r"(2w)_i = 2 w_i, i = 1, \dots, n"),
    ],
)
def test_the_repair_is_the_whole_relation(checked, wrong, right):
    assert checked(wrong)[-1].repair == right


@pytest.mark.parametrize("formula", ["a + b = a - b", "AB = BA", "E[uv] = E[u] E[v]"])
def test_one_side_is_never_made_a_copy_of_the_other(checked, formula):
    (step,) = checked(formula)
    assert step.verdict == "refuted"
    left, _, right = squeezed(step.repair or "a = b").partition("=")
    assert left not in right


def test_a_mean_that_does_not_exist_is_not_edited_until_it_is_zero(checked):
    normals = (r"U \sim \mathcal{N}(0, 1)", r"V \sim \mathcal{N}(0, 1)", r"U \perp V")
    (step,) = checked("E[U / V] = 0", *normals)
    assert (step.verdict, step.repair) == ("refuted", None)


def test_a_true_step_has_no_repair(checked):
    assert [step.repair for step in checked("a + a = 2a")] == [None]


def test_one_edit_repairs_the_steps_to_a_row_and_from_it(checked):
    rows = r"\begin{aligned} (x+1)^2 &= x^2 - 2x + 1 \\ &= x(x+2) + 1 \end{aligned}"
    repairs = [step.repair for step in checked(rows)]
    assert repairs == ["(x+1)^2 = x^2 + 2x + 1", "x^2 + 2x + 1 = x(x+2) + 1"]


def test_the_authors_macros_stay(givens):
    text = givens + r"$\newcommand{\tp}[1]{#1^T}$ $$\tp{(AB)} = \tp{B} \tp{B}$$"
    (step,) = check_text(text, "notes.md", Options(strict=True))
    assert step.repair == r"\tp{(AB)} = \tp{B} \tp{A}"


def test_a_long_step_is_refuted_without_a_search(checked):
    (step,) = checked(" + ".join(["a"] * 200) + " = 201a")
    assert (step.verdict, step.repair) == ("refuted", None)
