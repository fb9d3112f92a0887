"""Spread jobs over processes, each with a judge of its own."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import cache

from autograder.books.result import Result, Status
from autograder.course.instructions import Engine, Instructions
from autograder.grading.judge import Judge
from autograder.grading.submission import Job, grade_submission, save_notebook, ungraded

_TICK_SECONDS = 0.5
_instructions: Instructions

Finished = list[tuple[Job, Result]]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def judge_for(instructions: Instructions) -> Judge:
    """A forked worker inherits this one, with the expected results already worked out."""
    return Judge(instructions)


def run_jobs(jobs: Iterable[Job], instructions: Instructions, processes: int) -> Iterator[Finished]:
    """What has finished, at least twice a second. A worker that dies takes no job with it."""
    waiting = deque(jobs)
    while waiting:
        interrupted: list[Job] = []
        yield from _until_broken(waiting, interrupted, instructions, processes)
        for job in interrupted:
            failed: list[Job] = []
            yield from _until_broken(deque([job]), failed, instructions, 1)
            if failed:
                cause = "The grader itself crashed on this submission. Grade again."
                result, notebook = ungraded(job, instructions, Status.COURSE_FAULT, cause)
                save_notebook(job, notebook)
                yield [(job, result)]


def _until_broken(
    waiting: deque[Job], interrupted: list[Job], instructions: Instructions, processes: int
) -> Iterator[Finished]:
    context = multiprocessing.get_context("fork" if instructions.engine == Engine.FORK else "spawn")
    pool = ProcessPoolExecutor(min(processes, len(waiting)), context, _start, (instructions,))
    running: dict[Future[Result], Job] = {}
    try:
        while running or (waiting and not interrupted):
            # Few jobs are under way at once, so memory does not grow with the class.
            while waiting and not interrupted and len(running) < 3 * processes:
                job = waiting.popleft()
                try:
                    running[pool.submit(_work, job)] = job
                except BrokenProcessPool:
                    interrupted.append(job)
            finished = []
            for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                job = running.pop(future)
                try:
                    finished.append((job, future.result()))
                except BrokenProcessPool:
                    interrupted.append(job)
            yield finished
    finally:
        for worker in multiprocessing.active_children() if running else []:
            worker.kill()
        pool.shutdown(cancel_futures=True)


def _start(instructions: Instructions) -> None:
    global _instructions
    _instructions = instructions
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(job: Job) -> Result:
    result, notebook = grade_submission(job, judge_for(_instructions))
    save_notebook(job, notebook)
    return result
