"""What each lesson adds to its script: the question, the figures and a tempting mistake."""

from dataclasses import dataclass

from derive.course.figures import Curves, Figure, Picture, Size
from derive.course.pictures import error_surface, projection
from derive.results import result


@dataclass(frozen=True)
class Mistake:
    why: str
    claim: str
    given: tuple[str, ...]


@dataclass(frozen=True)
class Lesson:
    """Its sentences have LaTeX between dollars."""

    name: str  # of the result
    question: str
    figures: tuple[Figure, ...]
    mistake: Mistake

    @property
    def title(self) -> str:
        return result(self.name).title


_DIMENSIONS = Size("dimension", (1, 2, 3, 4, 6, 8, 10))
_SAMPLES = Size("points", (100, 300, 1000))
_KEY = " Lines are the formulas; points are simulated, with their intervals."
_DESIGN = (r"X \in \mathbb{R}^{N \times (d+1)}", "X is full column rank")
_HAT = (*_DESIGN, "H := X (X^T X)^{-1} X^T")


def _parts_of_the_error(target: str, caption: str) -> Curves:
    names = {f"{target}: {part}": part for part in ("squared bias", "variance")}
    return Curves(caption + _KEY, "part of the error", names, _DIMENSIONS, _SAMPLES)


LESSONS = (
    Lesson(
        "least_squares",
        "Which weights $w$ make the mean squared error of a linear model least?",
        (
            Picture(
                "The error surface of a straight line, seen from above. The arrows point against "
                r"the gradient. A search that uses no formula ends at $X^\dagger y$.",
                Size("points", (10, 20, 50, 200)),
                error_surface,
            ),
        ),
        Mistake(
            "The derivative of a square brings down a 2. It is easily lost, since the gradient "
            "is then set to zero and the best weights come out the same.",
            r"\nabla_w \frac{1}{N} \|Xw - y\|^2 = \frac{1}{N} X^T (Xw - y)",
            (_DESIGN[0], r"y \in \mathbb{R}^N", r"w \in \mathbb{R}^{d+1}"),
        ),
    ),
    Lesson(
        "hat_matrix",
        "Fitting turns the labels $y$ into $Hy$. What does $H$ do, and how much of the space "
        "does it leave to the residual?",
        (
            Picture(
                "$H$ drops $y$ straight onto the column space. The residual is at right angles to "
                "it, however far the noise moves $y$.",
                Size("noise", (1, 1.3, 1.6, 2)),
                projection,
            ),
            Curves(
                "Each feature moves one dimension from the residual to the fit." + _KEY,
                "dimensions",
                {"residual trace": "tr(I − H)", "unit eigenvalues": "tr(H)"},
                Size("features", (1, 3, 5, 7, 9)),
                Size("points", (10, 20, 30)),
            ),
        ),
        Mistake(
            "The inverse of a product is the product of the inverses, so $H$ seems to cancel to "
            "$I$. But $X$ is not square, and has no inverse.",
            r"\operatorname{tr}(H) = N",
            _HAT,
        ),
    ),
    Lesson(
        "learning_curves",
        "How far is the error on the training data from the error on new labels, and how fast "
        "does the gap close?",
        (
            Curves(
                r"The two learning curves close in on $\sigma^2 = 1$ from both sides. New inputs "
                "cost a little more than new labels." + _KEY,
                "mean squared error",
                {"in sample": "training", "same inputs": "new labels", "new inputs": "new inputs"},
                Size("points", (20, 24, 30, 40, 55, 75, 100)),
                Size("features", (2, 4, 6, 8)),
            ),
        ),
        Mistake(
            r"On average the residual keeps the share $\operatorname{tr}(I - H) / N$ of the noise. "
            "It is tempting to say so of each single draw.",
            r"\|(I - H) \epsilon\|^2 = \frac{\operatorname{tr}(I - H)}{N} \|\epsilon\|^2",
            (*_HAT, r"\epsilon \in \mathbb{R}^N"),
        ),
    ),
    Lesson(
        "edge_length",
        "How wide must a neighbourhood be to hold a small share of the data in $p$ dimensions?",
        (
            Curves(
                "In ten dimensions even a hundredth of the data spans most of each axis." + _KEY,
                "edge of the cube",
                {"edge": "edge length"},
                _DIMENSIONS,
                Size("share", (0.001, 0.003, 0.01, 0.1, 0.3)),
            ),
        ),
        Mistake(
            "On a line, a tenth of the range holds a tenth of the data. One expects the same of a "
            "cube.",
            r"P(\max_j u_j \le a) = a",
            (r"u_j \overset{iid}{\sim} \mathrm{Uniform}(0, 1), j = 1, \dots, p", r"a \in (0, 1)"),
        ),
    ),
    Lesson(
        "nearest_distance",
        "Among $N$ uniform points in the unit ball, how far from the centre is the nearest?",
        (
            Curves(
                "More points help less and less as the dimension grows." + _KEY,
                "distance to the nearest point",
                {"median": "median distance"},
                Size("dimension", (1, 2, 3, 5, 7, 10, 14, 20)),
                Size("points", (5, 20, 100, 500)),
            ),
        ),
        Mistake(
            "The nearest point is within $r$ if any point is. Adding the chances counts twice the "
            "samples in which two points are.",
            r"P(\min_i \|z_i\| \le r) = N r^p",
            (r"z_i \overset{iid}{\sim} \mathrm{Uniform}(B^p), i = 1, \dots, N", r"r \in (0, 1)"),
        ),
    ),
    Lesson(
        "bias_variance",
        "Into what parts does the error of a fit split, and what must be true of the noise?",
        (
            Curves(
                "Shrinking an average of five labels trades variance for bias. Noise that the fit "
                "shares with the test label lowers the error, and leaves the parts alone." + _KEY,
                "mean square",
                {"error": "error", "squared bias": "squared bias", "variance": "variance"},
                Size("shrinkage", tuple(tenths / 10 for tenths in range(4, 15))),
                Size("correlation", (0, 0.5, 1)),
            ),
        ),
        Mistake(
            "The three familiar terms are often quoted for any noise of mean zero. They need the "
            "noise to be uncorrelated with the fit.",
            r"E[(F - t - \eta)^2] = (E[F] - t)^2 + \operatorname{Var}(F)"
            r" + \operatorname{Var}(\eta)",
            (r"t \in \mathbb{R}", "F is random", r"\eta is random", r"E[\eta] = 0"),
        ),
    ),
    Lesson(
        "nearest_neighbour",
        "As the dimension grows, does the nearest neighbour fail by bias or by variance?",
        (
            _parts_of_the_error("bump", r"For the bump $\exp(-8 \|x\|^2)$, bias takes over."),
            _parts_of_the_error("cubic", r"For $\frac{1}{2} (x_1 + 1)^3$, variance does."),
        ),
        Mistake(
            "The neighbour is as likely on one side of the origin as on the other, so the estimate "
            "seems unbiased. That holds only for a straight target.",
            "E[g(x)] = g(0)",
            (r"x \sim \mathrm{Uniform}(-1, 1)", r"g(t) := \frac{1}{2} (t + 1)^3"),
        ),
    ),
    Lesson(
        "prediction_error",
        "When the truth is linear, what does each further dimension cost least squares?",
        (
            Curves(
                r"With $X$ fixed the cost grows as $p \sigma^2 / n$. With $X$ drawn afresh it is "
                "higher, until there are many points." + _KEY,
                "error above the noise",
                {"mean, X fixed": "X fixed", "mean, X Gaussian": "X Gaussian"},
                Size("dimension", (1, 2, 4, 6, 8, 10, 12)),
                Size("points", (25, 35, 50, 100)),
            ),
        ),
        Mistake(
            r"The mean of $X^\top X$ is $n \Sigma$, so one puts $n \Sigma$ inside the inverse. But "
            "the mean of an inverse is not the inverse of the mean, even for numbers.",
            r"E[\frac{1}{S}] = \frac{1}{E[S]}",
            ("S is random", "S > 0"),
        ),
    ),
    Lesson(
        "neighbour_versus_least_squares",
        "A rigid model may be biased, and a flexible one noisy. Which predicts better?",
        (
            Curves(
                "The error of the nearest neighbour over that of least squares. Lines take least "
                "squares at its limit for very many points, which the simulated points only near.",
                "ratio of the errors",
                {"linear: ratio": "linear target", "cubic: ratio": "cubic target"},
                Size("dimension", (1, 3, 5, 7, 10)),
                Size("points", (50, 150, 500)),
            ),
        ),
        Mistake(
            "With a neighbour right at the query, only the noise of the new label seems left. But "
            "the neighbour's own label is noisy too.",
            r"E[(\epsilon - \eta)^2] = \sigma^2",
            (
                r"\sigma > 0",
                r"\epsilon \sim \mathcal{N}(0, \sigma^2)",
                r"\eta \sim \mathcal{N}(0, \sigma^2)",
                r"\epsilon \perp \eta",
            ),
        ),
    ),
)
