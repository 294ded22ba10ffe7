"""One page for some checked documents."""

from collections.abc import Sequence
from itertools import islice

from derive.document.options import Options
from derive.document.step import Step
from derive.pages.cards import cards_of
from derive.pages.document import document_html
from derive.pages.layout import rendered
from derive.read.project import Document
from derive.report.tally import Tally, fails


def report_page(checked: Sequence[tuple[Document, Sequence[Step]]], options: Options) -> str:
    cards = cards_of([step for _, steps in checked for step in steps], options.jobs)
    remaining = iter(cards)
    documents = [
        (document.path, document_html(document, list(islice(remaining, len(steps)))))
        for document, steps in checked
    ]
    return rendered(
        "report.html",
        documents=documents,
        tally=Tally(card.step for card in cards),
        findings=[card for card in cards if fails(card.step, options.strict)],
    )
