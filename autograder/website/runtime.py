"""The files with which a browser edits and runs Python. Each has a name made from its content."""

import hashlib
import importlib.util
import io
import json
import tarfile
import tomllib
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path

from autograder.shipping.package import BUNDLED, package_files
from autograder.shipping.sealed_answers import with_answers_sealed
from autograder.shipping.zips import Files, zip_bytes
from autograder.website.chapters import PURE_PYTHON, Chapter
from autograder.website.downloads import Pin, downloaded, pins
from lmcourse.browser.start import LARGE_FILES, NOTEBOOK, PREPARED_CORPUS
from lmcourse.corpora import sotu
from lmcourse.corpora.cache import with_digest
from lmcourse.support.locations import DATA

# Some hosts serve .mjs as no script at all.
_OF_PYODIDE = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "python_stdlib.zip": "python_stdlib.zip",
    "pyodide-lock.json": "pyodide-lock.json",
}
_NOT_TO_RUN = {"tests", "f2py", "include", "_pyinstaller", "_examples", "__pycache__"}
_NEEDLESS = ("lmcourse/neural/", "lmcourse/lecture/", "lmcourse/student/lab_", BUNDLED)
_CATALOGUE = f"{BUNDLED}/data/catalogue.toml"
_WITHOUT_TORCH = ("log_linear.npz", "feed_forward.npz")
_FONT_NOTICE = b"By the STIX Fonts Project Authors, under the SIL Open Font License 1.1."
_PYODIDE_NOTICE = b"Mozilla Public License 2.0. Its source: https://github.com/pyodide/pyodide"


class Runtime:
    def __init__(self) -> None:
        self.files: Files = {}
        self._notices: dict[str, bytes] = {}
        wanted = pins()
        self.modules = {pin.name: self._add_module(pin) for pin in wanted.values() if pin.module}
        self.pyodide = self._add_pyodide(wanted["pyodide"])
        self.packages = [self._add_numpy(wanted["numpy"]), self._add_ours()]
        self._notices["STIX Two Math"] = _FONT_NOTICE
        notices = (b"== %s ==\n\n%s" % (n.encode(), text) for n, text in self._notices.items())
        self.files["runtime/licences.txt"] = b"\n\n".join(notices)

    def add_chapter(self, chapter: Chapter) -> str:
        folder = chapter.work_folder | {NOTEBOOK: chapter.notebook}
        return self._add("chapter.zip", zip_bytes(folder))

    def _add(self, name: str, content: bytes) -> str:
        """So that no browser's cache can mix two editions."""
        path = f"runtime/{hashlib.sha256(content).hexdigest()[:12]}-{name}"
        self.files[path] = content
        return path

    def _add_module(self, pin: Pin) -> str:
        package = _untarred(downloaded(pin))
        self._notices[pin.name] = package["LICENSE"]
        return self._add(pin.file.replace(".tgz", ".js"), package[pin.module])

    def _add_pyodide(self, pin: Pin) -> str:
        package, folder = _untarred(downloaded(pin)), f"runtime/{pin.file.removesuffix('.tgz')}/"
        self._notices[pin.name] = _PYODIDE_NOTICE
        self.files |= {folder + ours: package[theirs] for theirs, ours in _OF_PYODIDE.items()}
        return folder

    def _add_numpy(self, pin: Pin) -> str:
        wheel = zipfile.ZipFile(io.BytesIO(downloaded(pin)))
        names = [name for name in wheel.namelist() if not name.endswith("/")]
        licences = (wheel.read(name) for name in names if "dist-info/licenses/" in name)
        self._notices[pin.name] = b"\n\n".join(licences)
        kept = {name: wheel.read(name) for name in names if _is_run(name)}
        return self._add("numpy.zip", zip_bytes(kept))

    def _add_ours(self) -> str:
        """The package as a handout has it, and what it imports. Data is fetched on first use."""
        handout = with_answers_sealed(package_files(with_weights=True, with_grader=False))
        files = {
            path: content
            for path, content in handout.items()
            if path.startswith("lmcourse/") and not path.startswith(_NEEDLESS)
        }
        files[_CATALOGUE] = handout[_CATALOGUE]
        large = {path: raw for path, raw in handout.items() if path.endswith(_WITHOUT_TORCH)}
        texts = dict(_texts())
        large |= texts
        large[PREPARED_CORPUS] = with_digest(sotu.prepared())
        # Their packages are only ever found, and never imported.
        files |= {f"{path.partition('/')[0]}/__init__.py": b"" for path in texts}
        for name in PURE_PYTHON:
            files |= _code_of(name)
            self._notices[name] = _licence_of(name)
        self._notices["Texts and word lists"] = handout[_CATALOGUE]
        addresses = {path: self._add("data", zlib.compress(raw, 4)) for path, raw in large.items()}
        files[LARGE_FILES] = json.dumps(addresses).encode()
        return self._add("lmcourse.zip", zip_bytes(files))


def _untarred(tarball: bytes) -> Mapping[str, bytes]:
    with tarfile.open(fileobj=io.BytesIO(tarball)) as archive:
        members = ((member.name, archive.extractfile(member)) for member in archive)
        return {name.partition("/")[2]: file.read() for name, file in members if file}


def _is_run(path: str) -> bool:
    return path.endswith((".py", ".so")) and _NOT_TO_RUN.isdisjoint(path.split("/"))


def _folder_of(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise FileNotFoundError(f"The package {package} is missing. Install the course again.")
    return Path(spec.origin).parent


def _code_of(package: str) -> Files:
    folder = _folder_of(package)
    paths = {path.relative_to(folder.parent).as_posix(): path for path in folder.rglob("*.py")}
    return {name: path.read_bytes() for name, path in paths.items() if _is_run(name)}


def _licence_of(package: str) -> bytes:
    paths = (path for path in metadata.files(package) or [] if path.name.startswith("LICEN"))
    return b"\n\n".join(path.read_binary() for path in paths)


def _texts() -> Iterator[tuple[str, bytes]]:
    """The speeches and the word lists, at their paths among the installed packages."""
    catalogue = tomllib.loads((DATA / "catalogue.toml").read_text("utf-8"))
    patterns = [("sotu", "data/metadata.csv"), ("sotu", "data/speeches/*.txt")]
    for entry in catalogue["word_lists"].values():
        patterns += [(entry["module"], entry["file"]), (entry["module"], "data/LICENSE")]
    for package, pattern in patterns:
        folder = _folder_of(package)
        for path in sorted(folder.glob(pattern)):
            yield path.relative_to(folder.parent).as_posix(), path.read_bytes()
