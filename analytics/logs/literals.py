"""Cells that hold a record or a list: JSON, Python literals and key=value pairs. None is run."""

import ast
import json
import re
import warnings
from typing import Any

# Numbers stay text: a float would round a 17-digit id and turn level 2.10 into 2.1.
DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: "", strict=False
)
PAIRS = r"^[\pL_][\pL\d_.]*=[^=]*([;&|, ] *[\pL_][\pL\d_.]*=[^=]*)*$"
"""Text such as "level=3;tool=saw", as a pattern for Arrow."""

_TOKEN = re.compile(
    r"""u?('[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")|[^\s,:{}\[\]()'"]+|[()]|,\s*(?=[)\]}])"""
)
_WORDS = {"True": "true", "False": "false", "None": "null", "nan": "null", "(": "[", ")": "]"}
_KEY = re.compile(r"(?:^|[;&|, ] *)([^\W\d][\w.]*)=")


def parse(text: str) -> Any:
    """Return the value that a cell spells, or raise `ValueError`."""
    if not text.startswith(("{", "[")):
        _, *parts = _KEY.split(text)
        return dict(zip(parts[::2], (part.rstrip(";&|, ") for part in parts[1::2]), strict=True))
    if not text.startswith(("{'", "['", "[{'")):
        try:
            return DECODER.decode(text)
        except ValueError:
            pass
    return DECODER.decode(_TOKEN.sub(_as_json, text))


def _as_json(token: re.Match[str]) -> str:
    """Respell one token of a Python literal. Numbers and bare words become text."""
    if (quoted := token[1]) is None:
        return "" if token[0][0] == "," else _WORDS.get(token[0]) or json.dumps(token[0])
    if "\\" not in quoted:
        return json.dumps(quoted[1:-1]) if '"' in quoted[1:-1] else f'"{quoted[1:-1]}"'
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.dumps(ast.literal_eval(quoted))
    except SyntaxError as error:
        raise ValueError(str(error)) from None
