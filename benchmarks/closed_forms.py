"""Counts the true equalities whose left side alone `closed_form` can work out.

    python benchmarks/closed_forms.py [--list] CLAIMS.toml...

Each `[[claim]]` table has `given` (a list), `says` and `holds`. The claims that count have a
derivative, an expectation, a variance or a covariance on the left. An answer counts if `check`
finds it equal to the claim's right side.
"""

import re
import sys
import tomllib
from collections import Counter
from pathlib import Path

import derive
from derive.read.signs import IMPLICATIONS, RELATIONS, outer_positions
from derive.read.spelling import canonical
from derive.read.tokens import tokenize

KINDS = {
    "expectation": re.compile(r"(?<![A-Za-z\\])(E\}?\s*(\[|\(|_|\\left|\\big)|Var|Cov)"),
    "derivative": re.compile(r"\\nabla|\\partial|\\d?frac\{d(\^\d)?\b"),
}


def sides(says):
    tokens = canonical(tokenize(says))
    signs = [tokens[at] for at in outer_positions(tokens, RELATIONS | IMPLICATIONS)]
    if [sign.text for sign in signs] != ["="]:
        return "", ""
    return says[: signs[0].start], says[signs[0].end :]


def attempt(left, right, given):
    try:
        answer = derive.closed_form(left, given)
    except ValueError as error:
        return False, str(error)
    return derive.check(f"{answer} = {right}", given).ok, answer.latex


def main(arguments):
    files = [Path(name) for name in arguments if name != "--list"]
    claims = [claim for file in files for claim in tomllib.loads(file.read_text("utf-8"))["claim"]]
    asked, answered = Counter(), Counter()
    for claim in claims:
        left, right = sides(claim["says"])
        kind = next((kind for kind, pattern in KINDS.items() if pattern.search(left)), None)
        if kind and claim["holds"]:
            agrees, said = attempt(left, right, claim["given"])
            asked.update([kind, "all"])
            answered.update([kind, "all"] * agrees)
            if "--list" in arguments:
                print("ok  " if agrees else "MISS", claim["says"], "\n       ", said)
    for kind, count in sorted(asked.items()):
        print(f"{kind}: {answered[kind]} of {count} ({answered[kind] / count:.0%})")


if __name__ == "__main__":
    main(sys.argv[1:])
