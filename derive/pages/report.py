"""One page for some checked documents."""

from collections.abc import Sequence

from derive.document.step import Step
from derive.pages.cards import Cards
from derive.pages.document import document_html
from derive.pages.layout import rendered
from derive.read.project import Document
from derive.report.tally import Tally, fails


def report_page(checked: Sequence[tuple[Document, Sequence[Step]]], strict: bool = False) -> str:
    cards = Cards()
    documents = [
        (document.path, document_html(document, [cards.of(step) for step in steps]))
        for document, steps in checked
    ]
    return rendered(
        "report.html",
        documents=documents,
        tally=Tally(card.step for card in cards.made),
        findings=[card for card in cards.made if fails(card.step, strict)],
    )
