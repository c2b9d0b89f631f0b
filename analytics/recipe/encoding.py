"""Bytes to text, for recipes and logs alike."""

import re
from collections import Counter
from math import inf

from charset_normalizer import from_bytes

from analytics.errors import InputError

_ENCODINGS = ["utf_8", "cp1252", "utf_16"]
_SAMPLE_BYTES = 20_000


def encoding_of(data: bytes, what: str) -> str:
    """Name the encoding by its commonest bytes beyond ASCII, which a stray byte cannot sway."""
    first = re.search(rb"[\x80-\xff]", data)
    start = first.start() if first else 0
    runs = Counter(re.findall(rb"[\x80-\xff]+", data[start : start + _SAMPLE_BYTES]))
    sample = max(runs, key=runs.__getitem__, default=b"")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        sample = data[:4]
    fits = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    if not fits:
        raise InputError(f"{what} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return min(fits, key=lambda fit: (not fit.bom, _ENCODINGS.index(fit.encoding))).encoding


def decode(data: bytes, what: str) -> str:
    return data.decode(encoding_of(data, what), "replace")
