"""An installable copy of the package, made from whatever is installed: a checkout or a wheel."""

import json
import re
from importlib import metadata
from pathlib import Path

import lmcourse
from autograder.course.assignment import Assignment
from autograder.shipping.zips import Files
from lmcourse.support.locations import DATA, ROOT

BUNDLED = "lmcourse/bundled"
_FIRST_WITH_WEIGHTS = "08"
_COPIED = ("LICENSE", "environment.yml", "requirements.lock", "start.py")
_NEVER = {"__pycache__", "bundled"}
_PYPROJECT = """\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "lmcourse"
version = "{version}"
requires-python = "{python}"
dependencies = {dependencies}

[project.optional-dependencies]
neural = {neural}
pretrained = {pretrained}

[project.scripts]
{scripts}

[tool.hatch.build.targets.wheel]
only-include = {packages}
dev-mode-dirs = ["."]
"""


def needs_weights(assignment: Assignment) -> bool:
    """A late chapter that loads none gets them too, as its handout serves the earlier ones."""
    loads_a_model = any("load_model(" in cell.source for cell in assignment.cells)
    return loads_a_model or assignment.name >= _FIRST_WITH_WEIGHTS


def package_files(*, with_weights: bool, with_grader: bool) -> Files:
    """What `start.py` needs to install the package, but for the notebooks."""
    files = {name: (ROOT / name).read_bytes() for name in _COPIED}
    files["pyproject.toml"] = _pyproject(with_grader).encode()
    files |= _tree(Path(lmcourse.__file__).parent, "lmcourse", _NEVER)
    unwanted = {recipe.name for recipe in DATA.rglob("*.py")}
    if not with_weights:
        unwanted.add("weights")
    files |= _tree(DATA, f"{BUNDLED}/data", _NEVER | unwanted)
    if with_grader:
        files |= _tree(Path(__file__).parents[1], "autograder", _NEVER)
    return files


def _tree(folder: Path, prefix: str, left_out: set[str]) -> Files:
    inside = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        f"{prefix}/{path.as_posix()}": (folder / path).read_bytes()
        for path in inside
        if not any(part in left_out or part.startswith(".") for part in path.parts)
    }


def _pyproject(with_grader: bool) -> str:
    installed = metadata.distribution("lmcourse")
    needs: dict[str, list[str]] = {"dependencies": [], "neural": [], "pretrained": []}
    for line in installed.requires or []:
        extra = re.search(r"""; extra == ['"](\w+)['"]$""", line)
        if extra is None:
            needs["dependencies"].append(line)
        elif extra[1] in needs:
            needs[extra[1]].append(line[: extra.start()])
    packages = ["lmcourse", "autograder"] if with_grader else ["lmcourse"]
    scripts = (e for e in installed.entry_points if e.module.split(".")[0] in packages)
    return _PYPROJECT.format(
        version=installed.version,
        python=installed.metadata["Requires-Python"],
        scripts="\n".join(f'{script.name} = "{script.value}"' for script in scripts),
        packages=json.dumps(packages),
        **{group: json.dumps(lines, indent=4) for group, lines in needs.items()},
    )
