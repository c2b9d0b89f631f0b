"""Keeping one computed value for each name."""

from collections.abc import Callable, MutableMapping
from typing import Any, TypeVar

T = TypeVar("T")


def remembered(
    store: MutableMapping[str, Any], name: str, depends: object, compute: Callable[[], T]
) -> T:
    """The value held under `name`, computed again when `depends` changes.

    Studies, logs and tables compare by identity, so one in `depends` is cheap and never stale.
    """
    held = store.get(name)
    if held is None or held[0] != depends:
        store.pop(name, None)  # the old value need not be in memory beside the new
        held = store[name] = (depends, compute())
    return held[1]
