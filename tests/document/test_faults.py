from derive.document.judges import Judges
from derive.document.session import Session
from derive.judge.judge import judge


def test_a_fault_in_one_step_loses_only_that_step():
    def faulty(problem):
        if problem.statement.free:
            raise ZeroDivisionError
        return judge(problem)

    steps = Session(judges=Judges(faulty)).check(r"2x = x + x \\ 1 + 1 = 2")
    assert [(step.verdict, step.reason) for step in steps] == [
        ("unchecked", "internal"),
        ("proved", "proof"),
    ]


def test_a_sealed_formula_cannot_grade_itself():
    session = Session(sealed=True)
    session.give(r"x \in \mathbb{R}")
    for formula in (r"y = 2x", r"x := 2", r"\def\two{2} x = \two", r"x = 2 \text{ if } x = 2"):
        assert not {step.verdict for step in session.check(formula)} & {"proved", "tested", "given"}
    assert session.check(r"\two = 2")[0].verdict == "unchecked"
