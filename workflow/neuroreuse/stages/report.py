"""The table in every format, the methods paragraph, the figures and report.html."""

from neuroreuse import registry
from neuroreuse.files import write_text
from neuroreuse.report.contents import report_sections
from neuroreuse.report.methods import methods_text
from neuroreuse.report.page import write_page
from neuroreuse.report.table import SIMULATED, VerdictTable
from neuroreuse.results import Results
from neuroreuse.stages.job import Job
from neuroreuse.tsv import write_tsv


def report(job: Job) -> None:
    settings, layout = job.config, job.layout
    results = Results(layout.root)
    table = VerdictTable.of(results)
    if len(table.predictions):
        write_tsv(layout.group("table"), table.side_by_side(), results.simulated)
        write_text(layout.group("table", "md"), table.markdown())
        write_text(layout.group("table", "tex"), table.latex())
    write_text(layout.group("methods", "txt"), "\n\n".join(methods_text(settings, results)) + "\n")
    study = registry.study(settings.study)
    title = study.title or f"Decoding in {settings.bids_dir.name}"
    banner = SIMULATED * results.simulated
    write_page(layout.report, title, report_sections(results), banner, study.panels, job.map)
