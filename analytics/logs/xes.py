"""XES, the XML format of process mining: a log of traces, each a list of events."""

import re
from collections.abc import Iterable
from xml.parsers import expat

import numpy as np

from analytics.errors import InputError
from analytics.logs import limits
from analytics.logs.nested import Fields
from analytics.logs.table import Table

_OTHER = "Export the events as CSV or JSON."


def looks_like_xml(head: bytes) -> bool:
    return re.match(rb"\s*<(\?xml|!DOCTYPE|!--|html|log[\s>])", head[:200], re.I) is not None


class _Events:
    """Collects each event's attributes, and its trace's as "case:NAME"."""

    def __init__(self, name: str) -> None:
        self.name, self.fields = name, Fields(limits.MAX_COLUMNS)
        self.path: list[str] = []
        self.trace: dict[str, str] = {}
        self.events: list[dict[str, str]] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.path and tag != "log":
            self.refuse()
        key, value = attributes.get("key"), attributes.get("value", "")
        if self.path == ["log", "trace"] and tag == "event":
            self.events.append({})
        elif self.path == ["log", "trace"] and key:
            self.trace[f"case:{key}"] = value
        elif self.path == ["log", "trace", "event"] and key:
            self.events[-1][key] = value
        self.path.append(tag)

    def end(self, tag: str) -> None:
        if self.path == ["log", "trace"]:
            for event in self.events:
                self.fields.add(self.trace | event)
            limits.check_rows(self.fields.rows, self.name)
            self.trace, self.events = {}, []
        self.path.pop()

    def refuse(self, *_: object) -> None:
        raise InputError(f"{self.name} is XML or HTML, and not an XES event log. {_OTHER}")


def read_xes(blocks: Iterable[bytes], name: str) -> Table:
    found, parser = _Events(name), expat.ParserCreate("utf-8")
    parser.StartElementHandler, parser.EndElementHandler = found.start, found.end
    parser.StartDoctypeDeclHandler = found.refuse  # so no entity is ever expanded
    try:
        for block in blocks:
            parser.Parse(block)
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise InputError(f"{name} is not valid XML ({error}). {_OTHER}") from None
    if not found.fields.rows:
        found.refuse()
    return Table(name, found.fields.makers(), np.arange(1, found.fields.rows + 1, dtype=np.int32))
