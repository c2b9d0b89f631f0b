"""`playlens patterns`: which sequences of actions set two sides apart."""

import argparse
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analytics.contract.command import ROLES, Command, Printed, add_roles, given, positive, refuse
from analytics.sequences.settings import ABSTRACTIONS, CUTS, PatternSettings

if TYPE_CHECKING:
    from analytics.cli.further import Runner

TEAM_ROLES = {
    "resource": "the ticket, page or file",
    "tool": "such as ticket, wiki or svn",
    "role": "the author's role, such as leader",
    "refers": "the tickets or pages that an event mentions",
}


def support(text: str) -> float:
    if text.endswith("%"):
        return float(text[:-1]) / 100
    return int(text) if text.isdecimal() else float(text)


def gap(text: str) -> int | None:
    return None if text == "any" else int(text)


def _add(parser: argparse.ArgumentParser) -> None:
    usual = PatternSettings()
    about = "logs and side tables, or a study that holds patterns"
    parser.add_argument("log", type=Path, nargs="+", metavar="LOG", help=about)
    roles = add_roles(parser)
    for role, about in TEAM_ROLES.items():
        roles.add_argument(f"--{role}", metavar="COLUMN", help=about)
    roles.add_argument("--dates", choices=("day-first", "month-first"))

    group = parser.add_argument_group("search", argument_default=argparse.SUPPRESS)

    def setting(flag: str, about: str, name: str = "", **more: Any) -> None:
        name = name or flag.replace("-", "_")
        if default := getattr(usual, name):
            about += f" (default: {default:g})"
            more.setdefault("metavar", "N")
        group.add_argument(f"--{flag}", dest=f"set_{name}", help=about, **more)

    setting("cut", "what one sequence is", choices=CUTS)
    setting("abstraction", "how events are named", choices=ABSTRACTIONS)
    setting("compare", 'a column, Outcome, Cluster, Label or Group; "" for none', metavar="NAME")
    for side in ("first", "second"):
        setting(side, f"values on the {side} side", action="extend", nargs="+", metavar="VALUE")
    setting("only-level", "use one level's events", "level", metavar="NAME")
    setting("pause", "hours that end a session", "pause_hours", type=float)
    setting("min-support", "a number of sequences, or a share", type=support)
    setting("max-gap", "most events skipped between two steps, or any", type=gap)
    setting("min-length", "fewest events in a pattern", type=positive)
    setting("max-length", "most events in a pattern", type=positive)
    setting("closed", "closed patterns only", action="store_true")
    setting("top-k", "how many of the most frequent patterns to look at", type=positive)
    setting("permutations", "shuffles in the test", type=positive)
    setting("seed", "for the shuffles", type=int, metavar="N")


def patterns(a: argparse.Namespace, runner: "Runner") -> Printed:
    """find frequent sequences of actions, and those that set two sides apart"""
    from analytics.sequences import Mirror, findings
    from analytics.sequences.report import patterns_table

    settings, files = PatternSettings(), [*a.log, a.recipe]
    if [path.suffix for path in a.log] == [".playlens"]:
        reading = (*ROLES, *TEAM_ROLES, "recipe", "dates", "study")
        refuse(a, reading, "needs the log, since a study's events are already read")
        runner.study, files = runner.open(a.log[0]), []
        if stored := runner.study.evidence.get("patterns"):
            settings = stored.settings
    names = {field.name: f"set_{field.name}" for field in fields(settings)}
    changes = {name: getattr(a, key) for name, key in names.items() if key in a}
    if {"compare", "first", "second"} & set(changes):
        settings = replace(settings, first=(), second=())
    source = {"roles": given(a, (*ROLES, *TEAM_ROLES)), "dates": a.dates, "answers": dict(a.choose)}
    inputs = runner.inputs({"patterns": files})
    result = runner.run("patterns", inputs, source=source, settings=replace(settings, **changes))

    activity = result.activity
    notes = [*activity.notes, *result.notes, *findings.cautions(result)]
    mirror = Mirror(activity, pause_hours=result.settings.pause_hours)
    document = {
        "finding": findings.finding(result),
        "events": len(activity.events),
        "sequences": result.n_sequences,
        "roles": activity.columns,
        "traits": list(activity.traits),
        "settings": asdict(result.settings),
        "comparison": asdict(result.comparison) if result.comparison else None,
        "notes": notes,
        "patterns": patterns_table(result),
        "groups": mirror.groups,
        "signs": mirror.signs,
    }
    said = [findings.overview(result), document["finding"], *_lines(result), *notes]
    return Printed([*said, len(mirror.signs) and mirror.finding()], document)


def _lines(result: Any) -> list[str]:
    rows = list(result.leading[:10].itertuples())
    if not rows or result.comparison is None:
        return ["\nsupport  pattern"] * bool(rows) + [f"{r.support:7,}  {r.pattern}" for r in rows]
    return [
        f"\nFirst: {result.sides[0]}. Second: {result.sides[1]}.",
        "first  second  effect  corrected p  pattern",
        *(
            f"{r.rate_first:5.0%}  {r.rate_second:6.0%}  {r.effect_size:6.2f}  "
            f"{r.p_corrected:11.4f}  {r.pattern}"
            for r in rows
        ),
        " ",
    ]


COMMANDS = (Command("patterns", _add, patterns),)
