"""`lmgrade gradescope`: an autograder zip that holds this grader, one assignment and the seed."""

from dataclasses import asdict
from pathlib import Path

from autograder.course.folders import Course
from autograder.course.instructions import Instructions, instructions_for
from autograder.course.settings import CONFIG_FILE, CONFIG_TEMPLATE, SEED_FILE, read_seed
from autograder.shipping.course_check import check_course
from autograder.shipping.package import needs_weights, package_files
from autograder.shipping.zips import write_zip
from lmcourse.exercises.contract_files import CONTRACTS_FILE
from lmcourse.support.torch_use import needs_torch

# Gradescope gives 768 MB, and 10 minutes on half a processor. Past either, all points are lost.
_CEILINGS = {"memory_megabytes": 250, "submission_seconds": 200, "file_megabytes": 50}
_RELEASE_STEPS = ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme")


def make_gradescope_zip(course: Course, name: str, output: Path | None) -> Path:
    check_course(course, [name])
    instructions = instructions_for(course, name)
    beside = {**instructions.files, **instructions.test_files}
    files = package_files(with_weights=needs_weights(instructions.assignment), with_grader=True)
    sources = {**beside, f"{name}.ipynb": course.source(name).read_bytes()}
    files |= {f"course/source/{name}/{file}": content for file, content in sources.items()}
    for file in instructions.contracts.values():
        if file.name.endswith(CONTRACTS_FILE):  # the others are in the notebook
            files[f"course/source/{file.name}"] = file.text.encode()
    files[f"course/{SEED_FILE}"] = read_seed(course.root).encode()
    files[f"course/{CONFIG_FILE}"] = _config(course).encode()
    with_torch = _is_graded_with_torch(instructions)
    for script in ("setup.sh", "run_autograder"):
        text = Path(__file__).with_name(script).read_text("utf-8")
        files[script] = (text.replace(" --light", "") if with_torch else text).encode()
    output = output or course.root / "gradescope" / f"{name}.zip"
    write_zip(output, files)
    return output


def _is_graded_with_torch(instructions: Instructions) -> bool:
    assignment = instructions.assignment
    if assignment.entry_test is not None:  # an entry may use it
        return True
    code = [cell.source for cell in assignment.cells if cell.kind == "code" and not cell.is_demo]
    code += [file.text for file in instructions.contracts.values()]
    beside = {**instructions.files, **instructions.test_files}
    code += [beside[name].decode(errors="replace") for name in beside if name.endswith(".py")]
    return any(map(needs_torch, code))


def _config(course: Course) -> str:
    """Not the course's own file, which may name local folders or hold a database's password."""
    limits = asdict(course.limits)
    limits |= {limit: min(limits[limit], ceiling) for limit, ceiling in _CEILINGS.items()}
    sections = {"Limits": limits, **{step: dict(course.config[step]) for step in _RELEASE_STEPS}}
    lines = [f"c.{section}.update({settings!r})\n" for section, settings in sections.items()]
    return CONFIG_TEMPLATE.read_text("utf-8") + "".join(lines)
