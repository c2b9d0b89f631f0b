"""Seeded tasks, run by joblib, whose results do not depend on the workers."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any, TypeVar

from joblib import Parallel, delayed

T = TypeVar("T")

Progress = Callable[[int, int], None]
"""Called with (done, total) in the caller's thread. Raising from it cancels the work."""


def task_seed(seed: int, *names: object) -> int:
    """Return a 32-bit seed that depends only on the user's seed and what the task is called."""
    text = "\x1f".join(str(part) for part in (seed, *names))
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:4], "big")


def run_tasks(
    work: Callable[..., T],
    tasks: Iterable[tuple[Any, ...]],
    jobs: int | None = None,
    progress: Progress | None = None,
    total: int | None = None,
) -> Iterator[T]:
    """Yield `work(*task)` for each task, in order, on `jobs` threads (default: every core).

    With `total`, their number, tasks are made only as workers need them, which bounds memory.
    """
    if total is None:
        tasks = list(tasks)
        total = len(tasks)
    parallel = Parallel(n_jobs=jobs or -1, prefer="threads", return_as="generator")
    with closing(parallel(delayed(work)(*task) for task in tasks)) as results:
        for done, result in enumerate(results, start=1):
            yield result
            if progress:
                progress(done, total)
