"""The `detect` command."""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from analytics.cli.common import (
    Commands,
    check_out,
    check_results_kept,
    command,
    positive,
    say,
    say_json,
    show_progress,
)
from analytics.cli.logs import add_answers
from analytics.errors import InputError
from analytics.wording import count, listing

FIELDS = {
    "skill": "the skill tag",
    "answer": "what the student answered",
    "step": "the problem within a level",
    "hint": "above zero, or yes, for a hint request",
}
_OF_LOGS = ("recipe", "time", "tags", "offset", "obs_student", "obs_time", *FIELDS)
_OF_TABLES = ("ignore", "added")
_OPTIONS = ("seed", "repeats", "most_features", "models", "thorough", "compare")


def register(commands: Commands) -> None:
    parser = command(commands, "detect", detect)
    many: dict[str, Any] = {"action": "append", "metavar": "COLUMN"}
    add = parser.add_argument
    add("data", type=Path, nargs="+", metavar="TABLE", help="a table of clips, or a log's files")
    add("--student", help="the student, in the table or the log", **many)
    add("--label", help="what was observed: yes and no, or a state's name; may be repeated", **many)
    add("--state", action="append", metavar="NAME", help="detect only this state; may be repeated")
    add("--json", action="store_true", help="print JSON")
    add("--study", type=Path, metavar="STUDY", help="add the result to a copy of this study")
    add("--out", type=Path, metavar="STUDY", help="save the result; may be the same as --study")
    add("--using", type=Path, metavar="STUDY", help="build nothing: apply this study's detectors")

    add = parser.add_argument_group("a table of clips", "* in a name is any text.").add_argument
    add("--ignore", help="leave this column out of the features; may be repeated", **many)
    add("--added", help="compare the features with and without these columns", **many)

    about = "Columns that are not given are proposed from their names."
    add = parser.add_argument_group("a log with field observations", about).add_argument
    add("--observations", type=Path, metavar="FILE", help="a row each: student, time and label")
    add("--recipe", type=Path, metavar="FILE.toml", help="the log's roles (default: --study's)")
    for role in ("time", "level", "attempt", "action"):
        add(f"--{role}", help=f"the log's {role}", **many)
    add_answers(parser)
    for name, about in FIELDS.items():
        add(f"--{name}", metavar="COLUMN", help=about)
    add("--obs-student", help="the student, in the observations", **many)
    add("--obs-time", help="the time, in the observations", **many)
    add("--offset", type=float, metavar="SECONDS", help="add this to the observers' clock")
    add("--tags", type=Path, metavar="FILE", help="problems and their skills, to fill in gaps")

    add = parser.add_argument_group("method").add_argument
    add("--compare", action="store_true", help="compare feature sets on identical folds")
    add("--repeats", type=positive, metavar="N", help="deal the folds N times (default: 1 or 5)")
    add("--most-features", type=positive, metavar="N", help="select at most N (default: 8)")
    add("--models", metavar="A,B", help="classifiers to try, such as logistic,bayes (default: all)")
    add("--thorough", action="store_true", help="select for every classifier (very slow)")
    add("--seed", type=int, metavar="N")


def detect(arguments: argparse.Namespace) -> None:
    """build and test detectors of affect, or of any label, from clips of a log"""
    from analytics.detectors import findings
    from analytics.study import Study, open_study

    a = arguments
    if a.out:
        check_out(a.out, [*a.data, a.observations, a.recipe, a.tags, a.using])
        check_results_kept(a.out, a.study, "detectors")
    elif a.study or a.using:
        raise InputError("Give --out too, to say where the result goes.")
    study = open_study(a.study) if a.study else Study()
    source = open_study(a.using) if a.using else None
    recipe = _recipe(a, study if study.levels or not source else source)
    result = _applied(a, source, recipe) if source else _built(a, recipe)
    if a.out:
        # Kept so that --using reads the next log as this one was read.
        study = study if study.levels or result.fields is None else replace(study, recipe=recipe)
        study.with_evidence("detectors", result).save(a.out)
    if a.json:
        return say_json(_document(result))
    say(*findings.cautions(result), *result.notes)
    say(*(f"Left out, line {r.line}: {r.reason}" for r in result.unmatched[:5].itertuples()))
    say(f"\n{findings.finding(result)}")
    for label in result.detectors:
        features = findings.feature_table(result, label)["Feature"]
        say(
            f"\n{findings.measured_record(result, label)}",
            f"  {findings.feature_finding(result, label)} {listing(features, 30)}.",
            f"  {findings.against_plain(result, label)}",
            f"  {findings.paper_sentence(result, label)}",
        )
    if len(result.comparison):
        table = findings.comparison_table(result).to_string(index=False, float_format="%.2f")
        say(f"\n{findings.comparison_finding(result)}", table)
    applied = len(result.applied) and f"Applied to {count(len(result.applied), 'unobserved clip')}."
    return say(f"\n{findings.MEASURES}", applied, a.out and f"Saved {a.out}")


def _built(a: argparse.Namespace, recipe: Any) -> Any:
    from analytics.detectors import Fields, detect, observed_clips, read_clips

    options = {name: getattr(a, name) for name in _OPTIONS if getattr(a, name) is not None}
    if a.models is not None:
        options["models"] = tuple(word.strip().lower() for word in a.models.split(","))
    if a.observations:
        _refuse(a, _OF_TABLES, "is for a table of clips, not a log with --observations")
        fields = Fields(**{name: getattr(a, name) for name in FIELDS})
        columns = (a.label or (), a.obs_student or (), a.obs_time or ())
        clips = observed_clips(
            _log(a, recipe), a.observations, *columns, fields, a.tags, a.offset or 0
        )
    else:
        _refuse(a, _OF_LOGS, "is for a log, so it needs --observations")
        if len(a.student or ()) != 1 or not a.label:
            raise InputError(
                "A table of clips needs one --student COLUMN and a --label COLUMN. "
                "A log needs --observations FILE."
            )
        added = {listing(a.added, 3): a.added} if a.added else None
        clips = read_clips(_table(a), a.student[0], a.label, a.ignore or (), added)
        options["compare"] = a.compare or bool(added)
    return detect(clips, a.state or (), show_progress, **options)


def _applied(a: argparse.Namespace, source: Any, recipe: Any) -> Any:
    from analytics.detectors import apply_detectors

    building = ("observations", "label", "state", *_OF_TABLES, *_OF_LOGS[3:], *_OPTIONS)
    _refuse(a, building, "is for building detectors, and --using builds none")
    if (detection := source.evidence.get("detectors")) is None:
        raise InputError(f"{a.using} holds no detectors. Build them with `playlens detect --out`.")
    if detection.fields is None:
        return apply_detectors(detection, _table(a))
    return apply_detectors(detection, _log(a, recipe), a.tags)


def _recipe(a: argparse.Namespace, study: Any) -> Any:
    from analytics.recipe import Recipe

    recipe = Recipe.load(a.recipe) if a.recipe else study.recipe
    return recipe.with_roles(student=a.student, time=a.time)


def _log(a: argparse.Namespace, recipe: Any) -> Any:
    from analytics.logs import read_log

    # Given by its path, a recipe also finds the side tables that lie beside it.
    roles = {role: getattr(a, role) for role in ("student", "time", "level", "attempt", "action")}
    return read_log(a.data, a.recipe or recipe, dict(a.choose), **roles)


def _table(a: argparse.Namespace) -> Path:
    if len(a.data) > 1:
        raise InputError("Give one table of clips. Field observations go after --observations.")
    return a.data[0]


def _refuse(a: argparse.Namespace, names: tuple[str, ...], why: str) -> None:
    if given := [name for name in names if getattr(a, name)]:
        raise InputError(f"--{given[0].replace('_', '-')} {why}.")


def _document(result: Any) -> dict[str, Any]:
    from analytics.detectors import findings
    from analytics.detectors.quality import confusion

    def records(table: Any) -> list[dict[str, Any]]:
        return json.loads(table.to_json(orient="records"))

    detectors = records(result.measured.reset_index())
    for entry in detectors:
        entry["features"] = list(result.detectors[entry["label"]].features)
        entry["confusion"] = confusion(result.held_out(entry["label"])).tolist()
    return {
        "finding": findings.finding(result),
        "detectors": detectors,
        "comparison": records(result.comparison),
        "unmatched": records(result.unmatched),
        "applied_clips": len(result.applied),
        "notes": [*findings.cautions(result), *result.notes],
    }
