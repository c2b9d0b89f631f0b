"""Bytes to text, for recipes and logs alike."""

from charset_normalizer import from_bytes

from analytics.errors import InputError


def decode(data: bytes, what: str) -> str:
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if best is None:
        raise InputError(f"{what} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(best)
