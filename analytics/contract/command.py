"""What commands share. Importing this loads nothing heavy, so that help comes at once."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analytics.errors import InputError

if TYPE_CHECKING:
    from analytics.cli.further import Runner

ROLES = ("student", "level", "attempt", "action", "time", "outcome", "group")


@dataclass(frozen=True)
class Printed:
    """What a command says, and what `--json` gives instead. Tables in `document` become records."""

    lines: Sequence[object]
    document: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Command:
    """A further analysis's command, described by the docstring of `run`.

    `arguments` adds its own options; the runner adds --study, --out, --name and --json.
    """

    name: str
    arguments: Callable[[argparse.ArgumentParser], None]
    run: Callable[[argparse.Namespace, "Runner"], Printed]


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


def add_roles(parser: argparse.ArgumentParser, roles: Sequence[str] = ROLES) -> Any:
    """Add --recipe, an option for each role and --choose, and return their group."""
    about = "Whatever is not given is proposed. Repeat a role that spans columns."
    group = parser.add_argument_group("roles", about)
    group.add_argument("--recipe", type=Path, metavar="FILE.toml")
    for role in roles:
        group.add_argument(f"--{role}", action="append", metavar="COLUMN")
    about = "settle a question that the reader asks, as it suggests; may be repeated"
    more: dict[str, Any] = {"action": "append", "default": [], "metavar": "TOPIC=CHOICE"}
    group.add_argument("--choose", type=_answer, help=about, **more)
    return group


def _answer(text: str) -> tuple[str, str]:
    topic, equals, key = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"must be like dates=day-first, not {text!r}")
    return topic, key


def given(arguments: argparse.Namespace, names: Sequence[str]) -> dict[str, Any]:
    """Those of the options `names` that were given."""
    values = {name: getattr(arguments, name, None) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def refuse(arguments: argparse.Namespace, names: Sequence[str], why: str) -> None:
    """An option that would be ignored is an error."""
    for name in given(arguments, names):
        raise InputError(f"--{name.replace('_', '-')} {why}.")
