"""Hold a master to its contracts. An error says what to mend, or gives the cells to paste."""

import re
from collections.abc import Sequence
from pathlib import Path
from string import Template

from lmcourse.exercises.contract import Contract
from lmcourse.exercises.registry import contracts_of
from lmcourse.support.notebook_file import Cell

_HEADING = re.compile(r"^### Exercise .*?([\d.]+) points?\)$", re.MULTILINE)
_TEMPLATE = Path(__file__).with_name("exercise_cells.template")


def check_agreement(cells: Sequence[Cell], master: Path) -> None:
    contracts = {contract.id: contract for contract in contracts_of(master.stem)}
    answers = [cell.grade_id for cell in cells if cell.is_answer and cell.kind == "code"]
    listed = f"CONTRACTS in lmcourse/exercises/ch{master.name}"
    if unlisted := [id for id in answers if id not in contracts]:
        raise ValueError(f"{master.name} asks for {unlisted[0]}. Add its contract to {listed}.")
    if lacking := [contract for id, contract in contracts.items() if id not in answers]:
        raise ValueError(
            f"{master.name} has no cells for {lacking[0].id}. Paste these, and fill them in:\n\n"
            + cells_for(lacking[0])
        )
    if answers != list(contracts):
        raise ValueError(f"Put {listed} in the order of the master: {', '.join(answers)}.")
    for id, contract in contracts.items():
        if cures := " and ".join(_cures(cells, contract)):
            raise ValueError(f"{master.name} needs {cures}, to agree with the contract of {id}.")


def cells_for(contract: Contract) -> str:
    return Template(_TEMPLATE.read_text("utf-8")).substitute(
        id=contract.id,
        points=f"{contract.points:g}",
        visible=f"{contract.visible_points:g}",
        hidden=f"{contract.hidden_points:g}",
    )


def _cures(cells: Sequence[Cell], contract: Contract) -> list[str]:
    found = {cell.grade_id: cell.points for cell in cells if cell.is_test}
    wanted = {f"{contract.id}-visible": contract.visible_points}
    wanted |= {f"{contract.id}-hidden": contract.hidden_points} if contract.points else {}
    cures = [
        f"a test cell with grade_id {grade_id!r} and {points:g} points"
        for grade_id, points in wanted.items()
        if found.get(grade_id) != points
    ]
    above = cells[: [cell.grade_id for cell in cells].index(contract.id)]
    stated = [float(points) for cell in above for points in _HEADING.findall(cell.source)]
    if contract.points and stated[-1:] != [contract.points]:
        cures.append(f"a heading such as `### Exercise 1 · Title ({contract.points:g} points)`")
    return cures
