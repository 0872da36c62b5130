"""Tables in the terminal. Users' text is never read as markup."""

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table

from neuroreuse.report.style import METHOD_NAMES
from neuroreuse.report.table import SIMULATED, VerdictTable
from neuroreuse.results import Results


def console(width: int | None = None) -> Console:
    return Console(width=width, markup=False, emoji=False, highlight=False)


def print_table(title: str, frame: pd.DataFrame) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name in frame:
        table.add_column(str(name))
    for row in frame.astype(str).to_numpy():
        table.add_row(*row)
    console().print(title, style="bold", soft_wrap=True)
    console(width=10_000).print(table)  # rows stay whole, however narrow the terminal
    console().print()


def print_answer(results: Results) -> None:
    table = VerdictTable(results["predictions"], results.simulated)
    if results.simulated:
        console().print(SIMULATED + "\n", style="bold yellow")
    if len(table.predictions):
        for method, name in METHOD_NAMES.items():
            print_table(name.capitalize(), table.grid(method).rename_axis("region").reset_index())
        console().print("\n".join([*table.key(), *table.remarks()]))
    console().print(f"\nReport: {results.layout.report.resolve()}", soft_wrap=True)
