"""Finding the events in JSON that groups them by player, session or level."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

Object = dict[str, Any]
Found = list[tuple[tuple[Object, ...], Any]]
"""Each event, after the fields of the objects around it, outermost first."""

_LOGS = re.compile(
    r"(?i:(.*[-_ ])?(events|actions|interactions|statements|entries|logs?))"
    r"|.*(Events|Actions|Logs?)"
)
_ACTION_KEYS = {
    spelling
    for noun in ("event", "action", "verb")
    for part in ("", "name", "type")
    for words in (f"{noun}_{part}".rstrip("_"), noun + part.title())
    for spelling in (words, words[0].upper() + words[1:])
}
_INHERITED = 50  # each is repeated in every event


def events_in(value: Any, whole_file: bool = False) -> Iterator[Any]:
    """Yield the events inside an object, each with the fields around it; else the value itself.

    A record's list is usually detail, such as the blocks on a board, so its items must look like
    events. An object that is the `whole_file` is only a wrapper, and any list will do.
    """
    found = _search(value, "", whole_file) if isinstance(value, dict) else []
    for parents, event in found or [((), value)]:
        for parent in reversed(parents) if isinstance(event, dict) else ():
            event = event | {f"parent.{k}" if k in event else k: v for k, v in parent.items()}
        yield event


def _search(value: Any, name: str, anything: bool) -> Found:
    if isinstance(value, list):
        if not any(isinstance(item, dict) for item in value):
            return []
        return [found for item in value for found in _item(item, name, anything)]
    if not isinstance(value, dict) or (_is_event(value) and not anything):
        return []
    if _is_keyed(value, name):
        column = f"{name.removesuffix('s')} key".strip()
        return [
            (({column: key}, *parents), event)
            for key, items in value.items()
            for item in (items if isinstance(items, list) else [items])
            for parents, event in _item(item, name, anything)
        ]
    inside = ((key, _search(item, key, anything)) for key, item in value.items())
    holder, found = max(inside, key=lambda pair: len(pair[1]), default=("", []))
    own = dict(islice(_plain(value, holder), _INHERITED)) if found else {}
    return [((own, *parents), event) for parents, event in found]


def _item(item: Any, name: str, anything: bool) -> Found:
    """Return the events inside one item of a collection, or the item if it is one."""
    is_event = anything or _LOGS.fullmatch(name) or (isinstance(item, dict) and _is_event(item))
    return _search(item, "", False) or ([((), item)] if is_event else [])


def _is_event(value: Object) -> bool:
    return any(
        key == "verb" or isinstance(value[key], str) for key in _ACTION_KEYS.intersection(value)
    )


def _is_keyed(value: Object, name: str) -> bool:
    """Whether the keys are ids, as in {"p01": [...], "p02": [...]}: the values are of one kind."""
    if not all(isinstance(item, dict | list) for item in value.values()):
        return False
    if any(map(_LOGS.fullmatch, value)):
        return False
    firsts = [item[0] if isinstance(item, list) else item for item in value.values() if item]
    fewest = 1 if name.endswith("s") else 2
    if len(firsts) < fewest or not all(isinstance(first, dict) for first in firsts):
        return False
    shared = set.intersection(*map(set, firsts))
    if "0" in shared:  # a table stored column by column
        return False
    nested = all(isinstance(item, dict) for first in firsts for item in first.values())
    return nested or 2 * len(shared) * len(firsts) >= sum(map(len, firsts))


def _plain(value: Object, holder: str) -> Iterator[tuple[str, Any]]:
    """Yield an object's own fields and those of small objects in it, such as `player.id`."""
    for key, item in value.items():
        if isinstance(item, dict) and key != holder and len(item) <= _INHERITED:
            pairs = [(f"{key}.{inner}", each) for inner, each in item.items()]
        else:
            pairs = [(key, item)]
        yield from (pair for pair in pairs if not isinstance(pair[1], dict | list))
