"""The `detect` command."""

import argparse
import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analytics.contract.command import Command, Printed, add_roles, given, positive, refuse
from analytics.errors import InputError
from analytics.wording import listing

if TYPE_CHECKING:
    from analytics.cli.further import Runner

FIELDS = {
    "skill": "the skill tag",
    "answer": "what the student answered",
    "step": "the problem within a level",
    "hint": "above zero, or yes, for a hint request",
}
_OF_LOGS = ("recipe", "time", "tags", "offset", "obs_student", "obs_time", *FIELDS)
_ROLES = ("student", "time", "level", "attempt", "action")
_OF_TABLES = ("ignore", "added")
_OPTIONS = ("seed", "repeats", "most_features", "models", "thorough", "compare")


def _add(parser: argparse.ArgumentParser) -> None:
    many: dict[str, Any] = {"action": "append", "metavar": "COLUMN"}
    add = parser.add_argument
    add("data", type=Path, nargs="+", metavar="TABLE", help="a table of clips, or a log's files")
    add("--label", help="what was observed: yes and no, or a state's name; may be repeated", **many)
    add("--state", action="append", metavar="NAME", help="detect only this state; may be repeated")
    add("--using", type=Path, metavar="STUDY", help="build nothing: apply this study's detectors")

    add_roles(parser, _ROLES)

    add = parser.add_argument_group("a table of clips", "* in a name is any text.").add_argument
    add("--ignore", help="leave this column out of the features; may be repeated", **many)
    add("--added", help="compare the features with and without these columns", **many)

    about = "Columns that are not given are proposed from their names."
    add = parser.add_argument_group("a log with field observations", about).add_argument
    add("--observations", type=Path, metavar="FILE", help="a row each: student, time and label")
    for name, about in FIELDS.items():
        add(f"--{name}", metavar="COLUMN", help=about)
    add("--obs-student", help="the student, in the observations", **many)
    add("--obs-time", help="the time, in the observations", **many)
    add("--offset", type=float, metavar="SECONDS", help="add this to the observers' clock")
    add("--tags", type=Path, metavar="FILE", help="problems and their skills, to fill in gaps")

    add = parser.add_argument_group("method").add_argument
    add(
        "--compare",
        action="store_true",
        default=None,
        help="compare feature sets on identical folds",
    )
    add("--repeats", type=positive, metavar="N", help="deal the folds N times (default: 1 or 5)")
    add("--most-features", type=positive, metavar="N", help="select at most N (default: 8)")
    add("--models", metavar="A,B", help="classifiers to try, such as logistic,bayes (default: all)")
    add(
        "--thorough",
        action="store_true",
        default=None,
        help="select for every classifier (very slow)",
    )
    add("--seed", type=int, metavar="N")


def detect(a: argparse.Namespace, runner: "Runner") -> Printed:
    """build and test detectors of affect, or of any label, from clips of a log"""
    from analytics.detectors.analysis import CLIPS, OBSERVATIONS, TAGS
    from analytics.logs import read_log
    from analytics.recipe import Recipe

    if (a.study or a.using) and not a.out:
        raise InputError("Give --out too, to say where the result goes.")
    source = runner.open(a.using) if a.using else runner.study
    recipe = (runner.study if runner.study.levels else source).recipe
    recipe = (Recipe.load(a.recipe) if a.recipe else recipe).with_roles(
        student=a.student, time=a.time
    )
    # Given by its path, a recipe also finds the side tables that lie beside it.
    read = cache(lambda: read_log(a.data, a.recipe or recipe, dict(a.choose), **given(a, _ROLES)))
    areas = {CLIPS: a.data, OBSERVATIONS: [a.observations], TAGS: [a.tags]}
    options = _applying(a, source) if a.using else _building(a)
    result = runner.run("detectors", runner.inputs(areas, recipe, read), **options)
    if result.fields and not runner.study.levels:
        # Kept so that --using reads the next log as this one was read.
        runner.study = replace(runner.study, recipe=recipe)
    return Printed(_lines(result), _document(result))


def _building(a: argparse.Namespace) -> dict[str, Any]:
    from analytics.detectors import Fields

    options = given(a, _OPTIONS) | {"states": a.state or ()}
    if a.models is not None:
        options["models"] = tuple(word.strip().lower() for word in a.models.split(","))
    if a.observations:
        refuse(a, _OF_TABLES, "is for a table of clips, not a log with --observations")
        columns = {"label": a.label or (), "student": a.obs_student or (), "time": a.obs_time or ()}
        more = {"fields": Fields(**given(a, list(FIELDS))), "offset": a.offset or 0}
        return options | {"source": {"observed": True, **columns, **more}}
    refuse(a, _OF_LOGS, "is for a log, so it needs --observations")
    if len(a.student or ()) != 1 or not a.label or a.data[1:]:
        raise InputError(
            "A table of clips is one file, with one --student COLUMN and a --label COLUMN. "
            "A log needs --observations FILE."
        )
    added = {listing(a.added, 3): a.added} if a.added else None
    columns = {"student": a.student[0], "label": a.label, "ignore": a.ignore or (), "added": added}
    return options | {"source": {"observed": False, **columns}, "compare": bool(a.compare or added)}


def _applying(a: argparse.Namespace, source: Any) -> dict[str, Any]:
    building = ("observations", "label", "state", *_OF_TABLES, *_OF_LOGS[3:], *_OPTIONS)
    refuse(a, building, "is for building detectors, and --using builds none")
    if "detectors" not in source.evidence:
        raise InputError(f"{a.using} holds no detectors. Build them with `playlens detect --out`.")
    return {"using": source.evidence["detectors"]}


def _lines(result: Any) -> list[object]:
    from analytics.detectors import findings

    lines: list[object] = [*findings.cautions(result), *result.notes]
    lines += [f"Left out, line {r.line}: {r.reason}" for r in result.unmatched[:5].itertuples()]
    lines.append(f"\n{findings.finding(result)}")
    for label in result.detectors:
        features = findings.feature_table(result, label)["Feature"]
        lines += [
            f"\n{findings.measured_record(result, label)}",
            f"  {findings.feature_finding(result, label)} {listing(features, 30)}.",
            f"  {findings.against_plain(result, label)}",
            f"  {findings.paper_sentence(result, label)}",
        ]
    if len(result.comparison):
        table = findings.comparison_table(result).to_string(index=False, float_format="%.2f")
        lines += [f"\n{findings.comparison_finding(result)}", table]
    lines.append(f"\n{findings.MEASURES}")
    if flags := findings.flags_finding(result):
        where = "With --out, `playlens export` writes each clip's flags to detectors_applied.csv."
        lines += [f"\n{flags}", where]
    return lines


def _document(result: Any) -> dict[str, Any]:
    from analytics.detectors import findings
    from analytics.detectors.quality import confusion

    detectors = json.loads(result.measured.reset_index().to_json(orient="records"))
    for entry in detectors:
        entry["features"] = list(result.detectors[entry["label"]].features)
        entry["confusion"] = confusion(result.held_out(entry["label"])).tolist()
    return {
        "finding": findings.finding(result),
        "detectors": detectors,
        "comparison": result.comparison,
        "unmatched": result.unmatched,
        "applied_clips": len(result.applied),
        "notes": [*findings.cautions(result), *result.notes],
    }


COMMANDS = (Command("detect", _add, detect),)
