"""Recipes to and from TOML, with errors that name the place."""

import json
import re
import tomllib
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from analytics.errors import InputError

M = TypeVar("M", bound=BaseModel)

_LINE = 100
_PLAIN = {
    "missing": "this is required",
    "model_type": "this should be a table of keys and values, written { key = value }",
    "tuple_type": "this is a list, so head each entry with double brackets, [[like this]]",
    "string_type": "this should be text in quotes",
}


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        hint = ""
        if str(error).startswith("Invalid value"):
            hint = ' Put text in straight quotes, as in student = "player".'
        raise InputError(f"The recipe is not valid TOML: {error}.{hint}") from None


def validate(model: type[M], fields: dict[str, Any]) -> M:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        # A misspelt key also makes the real one "missing": name the cause.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        place = " ".join(f"#{p + 1}" if isinstance(p, int) else p for p in first["loc"])
        problem = _PLAIN.get(first["type"], first["msg"].removeprefix("Value error, "))
        if first["type"] == "extra_forbidden":
            problem = "there is no such key" + _suggestion(model, str(first["loc"][-1]))
        where = f"Recipe, at {place}" if place else "Recipe"
        raise InputError(f"{where}: {problem[0].lower()}{problem[1:]}.") from None


def _suggestion(model: type[BaseModel], key: str) -> str:
    schema = model.model_json_schema()
    parts = [schema, *schema.get("$defs", {}).values()]
    known = {name for part in parts for name in part.get("properties", ())} - {key}
    close = get_close_matches(key.lower(), sorted(known), n=1)
    return f' here; the nearest is "{close[0]}"' if close else " here"


def dumps(fields: dict[str, Any]) -> str:
    """Write top-level tables as sections and everything deeper inline, as a person would."""
    top, sections = [], []
    for key, value in fields.items():
        if isinstance(value, dict):
            sections.append([f"[{key}]", *map(_line, value.items())])
        elif isinstance(value, tuple) and value and isinstance(value[0], dict):
            sections += [[f"[[{key}]]", *map(_line, item.items())] for item in value]
        else:
            top.append(_line((key, value)))
    return "\n\n".join("\n".join(lines) for lines in [top, *sections]) + "\n"


def _line(item: tuple[str, Any]) -> str:
    key, value = item
    line = f"{key} = {_value(value)}"
    if len(line) > _LINE and isinstance(value, tuple):
        return f"{key} = [\n" + "".join(f"  {_value(each)},\n" for each in value) + "]"
    if len(line) > _LINE and isinstance(value, dict):
        return "\n".join(f"{key}.{_value(name)} = {_value(each)}" for name, each in value.items())
    return line


def _value(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (
            f"{key if re.fullmatch('[A-Za-z_]+', key) else _value(key)} = {_value(each)}"
            for key, each in value.items()
        )
        return "{ " + ", ".join(pairs) + " }" if value else "{}"
    if isinstance(value, tuple):
        if len(value) == 1 and isinstance(value[0], dict):
            return _value(value[0])
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
