"""What a notebook does, and then says, when its training is stopped."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

import lmcourse as lm
from lmcourse import widgets
from lmcourse.feed_forward import FeedForwardLM
from lmcourse.support.notebook_file import as_cell
from tests.support.commands import offline
from tests.support.notebooks import NAMES, student_notebook

TEXT = [["we", "act"], ["we", "will", "act"]]
CHAPTERS_THAT_TRAIN = [name for name in NAMES if name >= "07" and name != "14_modern_models"]
# Each captures the name of the model that is trained.
TRAINING_CALLS = [r"^(\w+)\.fit\(", r"^train\((\w+), corpus", r"\bcopying\.learn\((\w+),"]
TRAINING_CALLS += [r"^pretrain\((\w+),"]
TRAINING_CALLS += [r"\b(?:imitate|prefer)\((\w+),"]

# As if the button were pressed a quarter of the way through every run, or after five steps.
STOP_EVERY_RUN = """
import lmcourse.training

def stop(share, peak, steps=[]):
    steps.append(share)
    if share > 0.25 or len(steps) > 5:
        steps.clear()
        raise KeyboardInterrupt
    return peak

lmcourse.training.rate_at = stop
"""
# A GPT's loop asks its own schedule for the rate.
STOP_EVERY_GPT = """
from lmcourse.neural import gpt_training

gpt_training._rate_at = lambda schedule, steps, peak, t: stop(t / steps, peak)
"""
TWO_MODELS = f"""
import lmcourse as lm
from lmcourse.feed_forward import FeedForwardLM

models = [FeedForwardLM(lm.Vocabulary.from_sentences({TEXT}), width=4) for _ in range(2)]
for model in models:
    model.fit({TEXT}, epochs=8)
print("Both are trained.")
"""
AFTERWARDS = """
from lmcourse import widgets

print([widgets.epochs_trained(model) for model in models])
widgets.say_if_cut_short(models[0])
"""


def run_with_stops(cells, folder):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(STOP_EVERY_RUN), *cells])
    resources = {"metadata": {"path": folder}}
    NotebookClient(notebook, timeout=900, allow_errors=True, resources=resources).execute()
    return [cell for cell in notebook.cells[1:] if cell.cell_type == "code"]


def errors_of(cell):
    return [output for output in cell.outputs if output.output_type == "error"]


def test_a_stop_ends_the_cell_in_plain_words_and_the_next_model_is_not_trained(tmp_path):
    cells = map(nbformat.v4.new_code_cell, [TWO_MODELS, AFTERWARDS])
    training, afterwards = run_with_stops(cells, tmp_path)
    [error] = errors_of(training)
    assert error.traceback[0].startswith("You stopped the training after 2 of 8 epochs.")
    assert "Both are trained." not in str(training.outputs)
    assert afterwards.outputs[0].text == "['2 epochs', '0 epochs']\n"
    assert "stopped early, after 2 epochs" in afterwards.outputs[1].data["text/html"]


def test_nothing_is_said_of_a_full_run_or_of_a_model_from_a_file(tmp_path, capsys):
    model = FeedForwardLM(lm.Vocabulary.from_sentences(TEXT), width=4)
    model.fit(TEXT, epochs=1)
    lm.save_model(model, tmp_path / "mine.npz")
    loaded = lm.load_model(tmp_path / "mine.npz")
    assert widgets.epochs_trained(model) == "1 epoch"
    assert widgets.epochs_trained(loaded) == "from a file"
    widgets.say_if_cut_short(model)
    widgets.say_if_cut_short(loaded)
    assert capsys.readouterr().out == ""


@pytest.mark.full
@pytest.mark.parametrize("name", CHAPTERS_THAT_TRAIN)
def test_after_a_stop_no_chapter_crashes_or_passes_off_the_model_as_trained(
    name, tmp_path, monkeypatch
):
    for variable, value in offline(tmp_path).items():
        monkeypatch.setenv(variable, value)
    cells = run_with_stops(
        [nbformat.v4.new_code_cell(STOP_EVERY_GPT), *student_notebook(name).cells], tmp_path
    )
    stopped_models = set()
    for cell in (cell for cell in cells if as_cell(cell).is_demo):
        errors = {error.ename for error in errors_of(cell)}
        # JupyterLab explains a NameError, and points to the cell that was stopped.
        assert errors <= {"TrainingStopped", "NameError"}, cell.source
        if any(re.search(rf"\b{model}\b[,.)]", cell.source) for model in stopped_models):
            assert errors or "stopped early" in str(cell.outputs), cell.source
        if "TrainingStopped" in errors:
            for call in TRAINING_CALLS:
                stopped_models.update(re.findall(call, cell.source, re.MULTILINE))
    assert stopped_models
