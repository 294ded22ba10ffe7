"""Ridge regression, worked out and checked step by step: `python examples/ridge_derivation.py`."""

import numpy as np

from derive import Derivation

ridge = Derivation("Ridge regression")
ridge.given(r"X \in \mathbb{R}^{N \times d}", r"y \in \mathbb{R}^N", r"w \in \mathbb{R}^d")
ridge.given(r"\lambda > 0")
ridge.define("L(w)", r"\|Xw - y\|^2 + \lambda \|w\|^2")

ridge.remark("derive works out the gradient; we gather its terms in w.")
ridge.closed_form(r"\nabla_w L(w)")
ridge.step(r"= 2 (X^T X + \lambda I) w - 2 X^T y")

ridge.remark("The Hessian is positive definite, so the gradient's only zero is the minimiser.")
ridge.step(r"\nabla_w^2 L(w) = 2 (X^T X + \lambda I) \succ 0")
ridge.step(r"\arg\min_w L(w) = (X^T X + \lambda I)^{-1} X^T y")

ridge.remark("With fewer points than weights, it is cheaper to invert an N by N matrix.")
ridge.step(r"= X^T (X X^T + \lambda I)^{-1} y", name="weights")

ridge.verify()
print(ridge)

weights = ridge.formulas["weights"].to_numpy()
print(weights(X=np.array([[1.0, 2.0, 0.0], [0.0, 1.0, 1.0]]), y=np.ones(2), lambda_=0.5))
