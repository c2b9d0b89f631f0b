"""SPSS, Stata and R data files. Each library is imported when its kind of file is met."""

import bz2
import io
import lzma
import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import IO, Any

import pandas as pd

from analytics.errors import InputError
from analytics.logs import limits
from analytics.logs.table import SHEET, Table
from analytics.logs.typed import Damaged, read_frame

Reader = Callable[[IO[bytes], str], list[Table]]

_R = re.compile(rb"RD[XAB][23]\n|X\n\0\0\0[\2\3]")
_R_PACKINGS: dict[bytes, Any] = {b"BZh": bz2, b"\xfd7zXZ": lzma}


def reader_for(head: bytes, name: str) -> Reader | None:
    """Tell the kind from the first bytes. Old Stata files and packed R files need the name too."""
    suffix = name.rpartition(".")[2].lower()
    if head.startswith((b"$FL2", b"$FL3")):
        return partial(_read_labelled, "read_sav")
    if head.startswith(b"<stata_dta>") or (suffix == "dta" and head[1:3] in (b"\1\1", b"\2\1")):
        return partial(_read_labelled, "read_dta")
    packed = head.startswith(tuple(_R_PACKINGS)) and suffix in ("rds", "rda", "rdata")
    return _read_r if packed or _R.match(head) else None


def _read_labelled(function: str, file: IO[bytes], name: str) -> list[Table]:
    import pyreadstat

    try:
        frame, about = getattr(pyreadstat, function)(file)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise Damaged(error) from None
    for column, labels in about.variable_value_labels.items():
        # Codes that all have labels are categories. Yes and no, and measures, stay numbers.
        codes = set(frame[column].dropna())
        if codes <= set(labels) and not codes <= {0, 1}:
            frame[column] = frame[column].map(labels)
    return [read_frame(frame, name)]


def _read_r(file: IO[bytes], name: str) -> list[Table]:
    import rdata

    data = file.read()
    try:
        for magic, packing in _R_PACKINGS.items():
            if data.startswith(magic):
                most = min(limits.MAX_DOCUMENT_BYTES, max(2**25, limits.MAX_PACKING * len(data)))
                data = packing.open(io.BytesIO(data)).read(most + 1)
                limits.check(len(data), most, name, "bytes when unpacked", "Save it as CSV.")
                break
        with warnings.catch_warnings(action="ignore"):
            classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "POSIXct": _moments, "Date": _days}
            found = rdata.conversion.convert(rdata.parser.parse_data(data), classes)
    except InputError:
        raise
    except Exception as error:  # the parser has no error class of its own
        raise Damaged(error) from None
    objects = found if isinstance(found, dict) else {"": found}
    frames = {key: value for key, value in objects.items() if isinstance(value, pd.DataFrame)}
    if not frames:
        raise InputError(f"{name} holds no data frame. Save the log as a data frame, or as CSV.")
    return [
        read_frame(frame, f"{name}{SHEET}{key}" if len(frames) > 1 else name)
        for key, frame in frames.items()
    ]


def _moments(seconds: Any, attributes: Any) -> Any:
    return pd.to_datetime(seconds, unit="s").round("us").array


def _days(days: Any, attributes: Any) -> Any:
    return pd.to_datetime(days, unit="D").array
