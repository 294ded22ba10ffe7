"""The words that have a meaning without being declared, each with its other spellings."""

from derive.read.alphabet import FUNCTION_COMMANDS
from derive.terms.notation import DERIVED_FUNCTIONS
from derive.terms.ops import Op


def _aliases(table: dict[str, str]) -> dict[str, str]:
    return {alias: word for word, others in table.items() for alias in (word, *others.split())}


LAW_WORDS = _aliases(
    {
        "Normal": r"\mathcal{N} N Gaussian Norm MVN",
        "Uniform": r"Unif U \mathcal{U}",
        "Bernoulli": "Bern Ber",
        "Binomial": "Bin Binom",
        "Poisson": "Pois Poiss Poi Po",
        "Geometric": "Geom Geo",
        "Exponential": "Exp Expo Expon",
        "Gamma": r"Gam Ga \Gamma",
        "Beta": "Bet",
        "Laplace": "Lap",
        "Wishart": r"\mathcal{W} Wi",
    }
)
FUNCTION_WORDS = _aliases(
    {
        **dict.fromkeys((*DERIVED_FUNCTIONS, *(name[1:] for name in FUNCTION_COMMANDS)), ""),
        **dict.fromkeys(("sqrt", "abs", "vec", "sd", "sort", "stack", "logdet", "floor"), ""),
    }
) | _aliases(
    {
        "log": "ln",
        "tr": "Tr trace Trace",
        "det": "Det",
        "rank": "Rank rk",
        "diag": "Diag",
        "vec": "Vec",
        "sign": "sgn",
        "sigmoid": "sigm expit logistic Sigmoid",
        "softmax": "Softmax",
        "logsumexp": "lse LSE LogSumExp",
        "ReLU": "relu",
        "artanh": "arctanh atanh",
        "arsinh": "arcsinh asinh",
        "Var": r"var \mathbb{V}",
        "Cov": "cov",
        "Corr": "corr Cor cor",
        "sd": "SD std Std",
        "median": "Median med",
        "E": r"\mathbb{E}",
        "P": r"\mathbb{P} Pr Prob",
    }
)
BUILT_IN_WORDS = frozenset(FUNCTION_WORDS) | {word for word in LAW_WORDS if len(word) > 3}


PROPERTIES = {
    "symmetric": Op.SYMMETRIC,
    "skewsymmetric": Op.SKEW_SYMMETRIC,
    "antisymmetric": Op.SKEW_SYMMETRIC,
    "positivedefinite": Op.POSITIVE_DEFINITE,
    "positivesemidefinite": Op.POSITIVE_SEMIDEFINITE,
    "orthogonal": Op.ORTHOGONAL,
    "diagonal": Op.DIAGONAL,
    "invertible": Op.INVERTIBLE,
    "nonsingular": Op.INVERTIBLE,
    "idempotent": Op.IDEMPOTENT,
    "fullcolumnrank": Op.FULL_COLUMN_RANK,
    "fullrowrank": Op.FULL_COLUMN_RANK,
}
ADJECTIVES = (*PROPERTIES, "random", "iid", "independent")
