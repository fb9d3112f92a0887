"""`lmgrade grade` against stock `nbgrader autograde`, on a simulated class.

Run: python benchmarks/grading_speed.py
"""

import hashlib
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import psutil
import typer

from autograder.simulation.answers import NAME
from autograder.simulation.demo import hand_in, simulated_class
from lmcourse.support.commands import put_scripts_on_path


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # the peak over all its processes, with shared pages counted once
    output: str


def measure(command: list[str], course: Path) -> Run:
    start, peak = time.perf_counter(), 0.0
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(command, cwd=course, stdout=log, stderr=log)
        while True:
            with suppress(psutil.TimeoutExpired):
                code = process.wait(1)
                break
            peak = max(peak, megabytes_of(process))
        seconds = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if code:
        raise RuntimeError(output)
    return Run(seconds, peak, output)


def megabytes_of(root: psutil.Process) -> float:
    total = 0
    with suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / 1e6


def with_class(empty: Path, name: str, size: int) -> Path:
    course, distinct = shutil.copytree(empty, empty.with_name(f"class-of-{size}")), set()
    for student, files in simulated_class(course, name, size):
        hand_in(course, student, name, files)
        distinct.add(hashlib.sha256(b"".join(files.values())).digest())
    assert len(distinct) == size
    return Path(course)


def ours(empty: Path, name: str, size: int, engine: str) -> Run:
    course = with_class(empty, name, size)
    run = measure(["lmgrade", "grade", name, "--engine", engine], course)
    assert f"{size} of {size} submissions have a grade" in run.output, run.output
    again = measure(["lmgrade", "grade", name], course)
    print(
        f"lmgrade grade ({engine}), {size}: {run.seconds:.1f} s, {run.megabytes:.0f} MB; "
        f"again, with nothing changed: {again.seconds:.1f} s"
    )
    download = shutil.make_archive(f"{course}-download", "zip", course / "submitted")
    shutil.rmtree(course / "submitted")
    for step in (["import", name, download], ["report"], ["feedback", "--zip"], ["export"]):
        print(f"  lmgrade {step[0]}: {measure(['lmgrade', *step], course).seconds:.1f} s")
    shutil.rmtree(course)
    return run


def stock(empty: Path, name: str, sample: int, size: int) -> float:
    course = with_class(empty, name, sample)
    with (course / "nbgrader_config.py").open("a") as config:
        config.write('del c["Autograde"]\n')
    whole = measure(["nbgrader", "autograde", name], course).seconds
    start_up = measure(["nbgrader", "autograde", name], course).seconds  # it skips them all
    each = (whole - start_up) / sample
    scaled = start_up + size * each
    print(
        f"nbgrader autograde, {sample}: {whole:.1f} s, which is {start_up:.1f} s to start and "
        f"{each:.2f} s each; scaled to {size}: {scaled:.0f} s"
    )
    shutil.rmtree(course)
    return scaled


def main(
    name: str = NAME,
    size: int = 300,
    sample: Annotated[int, typer.Option(help="How many stock nbgrader grades.")] = 10,
    engine: str = "fork",
    rounds: Annotated[int, typer.Option(min=1, help="How often each side is timed.")] = 3,
    tenfold: Annotated[bool, typer.Option(help="Also grade ten times as many.")] = True,
) -> None:
    put_scripts_on_path()
    with tempfile.TemporaryDirectory() as folder:
        empty = Path(folder, "empty")
        subprocess.run(["lmgrade", "init", empty], check=True, capture_output=True)
        ratios = []
        for _ in range(rounds):  # in turn, as a shared machine's speed drifts
            theirs = stock(empty, name, sample, size)
            small = ours(empty, name, size, engine)
            ratios.append(theirs / small.seconds)
        each = ", ".join(f"{ratio:.1f}" for ratio in ratios)
        print(f"{statistics.median(ratios):.1f} times as fast as stock, the median of {each}")
        if tenfold:
            large = ours(empty, name, 10 * size, engine)
            print(
                f"ten times the class: {large.seconds / small.seconds:.1f} times the time, "
                f"{large.megabytes / small.megabytes:.2f} times the memory"
            )


if __name__ == "__main__":
    typer.run(main)
