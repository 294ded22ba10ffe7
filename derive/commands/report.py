"""`derive report`: documents in, one page out."""

from argparse import Namespace

from derive.commands import Status, complain
from derive.commands.documents import checked, settings_of, status_of
from derive.document.folders import SUFFIXES, documents_in
from derive.pages.report import report_page
from derive.read.source import UnreadableFile
from derive.report.excerpt import escaped
from derive.report.progress import Progress
from derive.report.tally import Tally


def run(call: Namespace) -> Status:
    if call.output.suffix.lower() in SUFFIXES:
        complain(f"{call.output}: that is the name of a document; end the page's name in .html")
        return Status.BAD_CALL
    options = settings_of(call).options()
    roots, documents, errors = documents_in(call.paths, options.exclude), [], []
    with Progress(len(roots)) as bar:
        for file, root in roots.items():
            try:
                documents.append(checked(file, root, options))
            except UnreadableFile as error:
                errors.append(str(error))
            bar.reach(len(documents) + len(errors))
    for message in errors:
        complain(message)
    if errors and not documents:
        return Status.BAD_CALL
    page = report_page(documents, options)
    try:
        call.output.write_text(page, "utf-8", errors="replace")
    except OSError as error:
        complain(f"{call.output}: {error.strerror}")
        return Status.BAD_CALL
    steps = [step for _, own in documents for step in own]
    print(f"{escaped(str(call.output))}: {Tally(steps)}")
    return max(status_of(steps, options.strict), Status.BAD_CALL if errors else Status.PASSED)
