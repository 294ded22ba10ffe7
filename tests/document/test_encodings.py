import pytest

from derive.document.checker import check_file, check_text
from derive.document.options import Options
from derive.read.file import read_file
from derive.settings import settings_for

STRICT = Options(strict=True)
FRENCH = "Le carré d’une somme:\n$(a+b)² = a² + 2×a×b + b²$, et $6 ÷ 2 = 4$.\n"
CHINESE = (
    "由完全平方公式可得，其中\n$（a+b）×2 = 2a+2b \\quad \\text{因为分配律}$，而 $2 × 3 ≤ 5$。\n"
)


def saved(folder, content):
    (folder / "note.md").write_bytes(content)
    return folder / "note.md"


def findings(steps):
    return [(step.line, step.column, step.verdict, step.read_as) for step in steps]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((FRENCH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        *((CHINESE, name) for name in ("utf-8", "utf-16", "gbk")),
    ],
)
def test_a_usual_encoding_changes_nothing(tmp_path, text, encoding):
    steps = check_file(saved(tmp_path, text.encode(encoding)), STRICT)
    assert findings(steps) == findings(check_text(text, options=STRICT))
    assert [step.verdict for step in steps] == ["proved", "refuted"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "$x²$",
        "$a·b$",
        "证明",
        "ID3 trees",
        "~{ab~} +AGE-",
        '<meta charset="gbk"> é',
        "# coding: latin-1\né",
        "a" * 300_000 + "σ",
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_utf_8_is_never_taken_for_anything_else(tmp_path, text):
    assert read_file(saved(tmp_path, text.encode())).text == text


@pytest.mark.parametrize(
    "content",
    [
        "So $x² = x x$".encode() + b" caf\xe9",  # not `x \hat{A}^2`
        "행렬이 가역이면 분산은 다음과 같다. $2 ≠ 3$".encode("cp949"),  # not `2 × 3`
        "設矩陣可逆，則最小平方估計的變異數為 $2 × 3 = 6$".encode("big5"),
    ],
)
def test_what_a_wrong_guess_could_have_made_is_not_read(tmp_path, content):
    doubted, plain = check_file(saved(tmp_path, content + b"\n$1 + 1 = 2$"), STRICT)
    assert (doubted.verdict, plain.verdict) == ("unchecked", "proved")
    assert "save the file as UTF-8" in doubted.message


def test_settings_and_givens_are_read_as_documents_are(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.derive]\ngiven = "a.given"', "utf-8-sig")
    (tmp_path / "a.given").write_bytes("σ > 0\r\n".encode("utf-16"))
    assert settings_for(tmp_path).options().given.text == "σ > 0\n"
