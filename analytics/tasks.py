"""Seeded tasks, run on threads or a Dask cluster, whose results do not depend on the workers."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from importlib import metadata
from itertools import islice
from typing import Any, TypeVar
from uuid import uuid4

from joblib import Parallel, delayed

from analytics.errors import InputError

T = TypeVar("T")

Progress = Callable[[int, int], None]
"""Called with (done, total) in the caller's thread. Raising from it cancels the work."""

PATIENCE = 10
"""Seconds to wait for a scheduler to answer, and then for its first worker."""

_client: ContextVar[Any] = ContextVar("client", default=None)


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
    ordered: bool = True,
) -> Generator[T, None, None]:
    """Yield `work(*task)` for each task, in order or else as soon as each is finished.

    Tasks run on `jobs` threads (default: every core), or inside `on_scheduler` on its workers.
    With `total`, their number, tasks are made only as workers need them, which bounds memory.
    """
    if total is None:
        tasks = list(tasks)
        total = len(tasks)
    calls = (partial(work, *task) for task in tasks)
    client = _client.get()
    results = _on_workers(client, calls, ordered) if client else _on_threads(jobs, calls, ordered)
    with closing(results):
        for done, result in enumerate(results, start=1):
            yield result
            if progress:
                progress(done, total)


def is_remote() -> bool:
    """Whether tasks now go to other machines."""
    return _client.get() is not None


def _on_threads(
    jobs: int | None, calls: Iterator[Callable[[], T]], ordered: bool
) -> Generator[T, None, None]:
    order = "generator" if ordered else "generator_unordered"
    parallel = Parallel(n_jobs=jobs or -1, prefer="threads", return_as=order)
    results = parallel(delayed(call)() for call in calls)
    try:
        for result in results:  # noqa: UP028  `yield from` would close it
            yield result
    finally:
        # joblib warns when its generator is closed early, but stops quietly on an error.
        with suppress(CancelledError):
            results.throw(CancelledError())


def _on_workers(
    client: Any, calls: Iterator[Callable[[], T]], ordered: bool
) -> Generator[T, None, None]:
    """joblib's Dask backend would leave cancelled tasks queued, and run a one-core job here."""
    from distributed import KilledWorker, as_completed

    running: list[Any] = []
    finished = as_completed(loop=client.loop)
    try:
        while True:
            room = 4 * max(sum(client.nthreads().values()), 1) - len(running)
            for call in islice(calls, max(room, 0)):
                running.append(client.submit(call, key=f"playlens-{uuid4().hex}"))
                if not ordered:
                    finished.add(running[-1])
            if not running:
                return
            first = running[0] if ordered else next(finished)
            running.remove(first)
            yield first.result()
    except Exception as error:
        if client.status == "running" and not isinstance(error, KilledWorker | CancelledError):
            raise
        raise InputError(
            "The Dask cluster stopped before the work was done. Check that its scheduler is "
            "running and its workers have enough memory, then run the command again."
        ) from error
    finally:
        for future in running:
            future.release()


@contextmanager
def on_scheduler(address: str | None) -> Iterator[None]:
    """Run this thread's tasks on the workers of the Dask scheduler at `address`, if one is given.

    Each task's arguments are sent there as they are.
    """
    if address is None:
        yield
        return
    with _connect(address) as client:
        _check_cluster(client, address)
        token = _client.set(client)
        try:
            yield
        finally:
            _client.reset(token)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "A scheduler needs Dask, which is not installed. Install Playlens with its dask "
            "extra, or leave the scheduler out."
        ) from error
    fix = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
    if not address.strip():
        raise InputError(f"The scheduler's address is empty. {fix}")
    try:
        return Client(address.strip(), timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. {fix}") from error


def _check_cluster(client: Any, address: str) -> None:
    """Results are the same only under the same code, and the scheduler reads tasks too."""
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError as error:
        raise InputError(
            f"The scheduler at {address} has no workers. Start some with `dask worker {address}`."
        ) from error
    mine, ask = metadata.version("playlens"), partial(metadata.version, "playlens")
    theirs = set()
    with suppress(metadata.PackageNotFoundError):
        theirs = {client.run_on_scheduler(ask), *client.run(ask).values()}
    if theirs != {mine}:
        raise InputError(
            f"The cluster at {address} does not run Playlens {mine}. Install that version for "
            "its scheduler and every worker."
        )
