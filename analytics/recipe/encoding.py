"""Bytes to text, for recipes and logs alike."""

from math import inf

from charset_normalizer import from_bytes

from analytics.errors import InputError

_ENCODINGS = ["utf_8", "cp1252", "utf_16"]


def decode(data: bytes, what: str) -> str:
    # Judged by how much it looks like prose, a UTF-8 table of numbers can lose to cp1252.
    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    if not fits:
        raise InputError(f"{what} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(min(fits, key=lambda fit: (not fit.bom, _ENCODINGS.index(fit.encoding))))
