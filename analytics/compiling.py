"""numba's disk cache, such that one that is unwritable, full or damaged costs only time."""

import logging
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from numba import njit
from numba.core import caching, serialize

F = TypeVar("F", bound=Callable[..., Any])

_NO_C_CALLERS: dict[str, Any] = {"no_cfunc_wrapper": True}  # one wrapper fewer to compile


def cached_njit(**options: Any) -> Callable[[F], F]:
    """Return a decorator like `njit(cache=True, **options)`."""

    def decorate(function: F) -> F:
        compiled: Any = njit(**_NO_C_CALLERS, **options)(function)
        with suppress(RuntimeError):  # numba found no folder that it can write to
            compiled._cache = _ForgivingCache(function)
        return compiled

    return decorate


@cache
def _announce() -> None:
    """Say once, on standard error unless logging is set up otherwise, why the work is slow."""
    logging.getLogger("playlens").warning(
        "Playlens is compiling its algorithms, once for this install. That can take a minute."
    )


class _Checksummed(caching.CompileResultCacheImpl):
    """Damaged machine code would crash the process, so it is checked before it is loaded."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        content = serialize.dumps(super().reduce(compiled))
        return self._checksum(content), content

    def rebuild(self, target_context: Any, saved: tuple[int, bytes]) -> Any:
        checksum, content = saved
        if checksum != self._checksum(content):
            raise ValueError("The cached code is damaged.")
        # These bytes are numba's own cache, which it unpickles anyway. No user's file comes here.
        return super().rebuild(target_context, pickle.loads(content))

    def _checksum(self, content: bytes) -> int:
        # A save that stops half-way leaves a new index pointing at the code of an older source.
        return zlib.crc32(repr(self.locator.get_source_stamp()).encode() + content)


class _ForgivingCache(caching.FunctionCache):
    _impl_class = _Checksummed

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            self._forget()
            found = None
        if found is None:
            _announce()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:  # it reads the index first, which may be damaged and read-only
            self._forget()

    def _forget(self) -> None:
        """Empty this function's index, so that the next save starts afresh."""
        with suppress(OSError):
            self.flush()
