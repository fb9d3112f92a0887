"""Whichever exercise an instructor drops, students get a notebook that runs."""

from importlib.util import find_spec

import pytest

from autograder.course.dropped_exercises import undefined_names, with_stand_ins
from autograder.simulation.answers import read_notebook
from autograder.simulation.damage import code_cell
from lmcourse.exercises.contract import place_of
from lmcourse.exercises.registry import find_contract
from lmcourse.support.notebook_file import as_cell
from tests.support.grading import editing_source
from tests.support.handouts import as_student, unpack
from tests.support.notebooks import NAMES


def without(raws, exercise):
    return [raw for raw in raws if as_cell(raw).grade_id.split("-")[0] != exercise]


@pytest.mark.parametrize("name", NAMES)
def test_no_name_is_left_undefined(new_course, name):
    raws = read_notebook(new_course / "source" / name / f"{name}.ipynb")["cells"]
    answers = [cell for cell in map(as_cell, raws) if cell.is_answer and cell.kind == "code"]
    assert with_stand_ins(raws) == raws and not undefined_names(list(map(as_cell, raws)))
    for exercise in (cell.grade_id for cell in answers):
        assert exercise in undefined_names(
            [*map(as_cell, [*without(raws, exercise), code_cell(exercise)])]
        )
        cells = list(map(as_cell, with_stand_ins(without(raws, exercise))))
        assert not undefined_names(cells), exercise
        for cell in (cell for cell in cells if cell.grade_id == f"setup-{exercise}"):
            _, module, _, function, *_ = cell.source.split("\n")[1].split()
            assert find_spec(module)
            # No answer that builds on it may be refused for that.
            for user in (each for each in answers if exercise in undefined_names([each])):
                forbidden = find_contract(user.grade_id).also_forbidden
                assert (module, function) not in map(place_of, forbidden), user.grade_id


def test_ours_stands_in_for_demos_and_for_later_answers(term, tmp_path):
    name = "02_chain_rule"
    with editing_source(term.root, name) as source:
        source["cells"] = without(without(source["cells"], "prefix_prob"), "steps")
    told = term.run("handout", "02", "-o", tmp_path / "h.zip").stdout
    assert "add to its set-up: from lmcourse.chain_rule import steps" in told
    [handout] = unpack(tmp_path / "h.zip", tmp_path / "downloads").iterdir()
    [path] = handout.rglob(f"{name}.ipynb")
    cells = [cell for cell in map(as_cell, read_notebook(path)["cells"]) if cell.kind == "code"]
    code = [cell.source for cell in cells if not (cell.is_demo or cell.is_test)]
    demo = "yours(steps=steps, log_prob=log_prob, prefix_prob=prefix_prob)"
    program = "\n".join([*code, "from lmcourse.exercises import yours", demo])
    said = as_student(handout, "-c", program, program="python", cwd=tmp_path).stdout
    assert "Our `prefix_prob` is used." in said and "Our `log_prob` stands in" in said


def test_where_students_have_no_function_of_ours_the_handout_names_the_cell(term):
    with editing_source(term.root) as source:
        demo = code_cell("longest_copied_span([], [])") | {"metadata": {"tags": ["demo"]}}
        source["cells"] = [*without(source["cells"], "longest_copied_span"), demo | {"id": "x"}]
    said = " ".join(term.run("handout", "03", code=2).stderr.split())
    assert 'starts "longest_copied_span([], [])" would fail. Define `longest_copied_span`' in said
