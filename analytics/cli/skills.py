"""Commands on skills: scoring them, and judging the scores."""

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
from analytics.errors import InputError

_TRACING_ONLY = ("game", "type", "prompt", "response", "test_user", "once", "k")
_NETWORK_ONLY = ("level", "outcome", "outcomes", "replay", "calibrate")


def register(commands: Commands) -> None:
    about = "a log with its tag table and any probability table; or level results with any "
    parser = _add_common(command(commands, "skills", skills), f"{about}Q-matrix and hierarchy")
    tracing = parser.add_argument_group("evidence tracing")
    for role in ("game", "type", "prompt", "response"):
        tracing.add_argument(f"--{role}", metavar="COLUMN")
    about = "leave this user out; may be repeated"
    tracing.add_argument("--test-user", action="append", metavar="ID", help=about)
    about = "a game's repeats of a response add no evidence"
    tracing.add_argument("--once", action="store_true", default=None, help=about)
    about = "groups of games (default: the most that are stable)"
    tracing.add_argument("--k", type=positive, metavar="N", help=about)
    tracing.add_argument("--seed", type=int, default=0, metavar="N")

    about = "Form A and B scores, or level results as for `skills`; and any test scores"
    parser = _add_common(command(commands, "reliability", reliability), about)
    about = "each form is a whole test, so its correlation is the reliability"
    parser.add_argument("--whole-forms", action="store_true", help=about)
    about = "a skill's test columns, where their names do not show them; may be repeated"
    parser.add_argument("--tests", action="append", metavar="SKILL=PRE,POST[,TOTAL]", help=about)


def _add_common(parser: argparse.ArgumentParser, files: str) -> argparse.ArgumentParser:
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE", help=f"{files}; any order")
    about = "add to this study; with no log, its labels, attempts or skill scores are the input"
    parser.add_argument("--study", type=Path, metavar="STUDY", help=about)
    parser.add_argument(
        "--out", type=Path, metavar="STUDY", help="save; may be the same as --study"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    for role in ("student", "time"):
        parser.add_argument(f"--{role}", metavar="COLUMN")
    parser.add_argument("--dates", choices=("day-first", "month-first"))
    network = parser.add_argument_group("proficiency network")
    for role in ("level", "outcome"):
        network.add_argument(f"--{role}", metavar="COLUMN")
    network.add_argument("--outcomes", metavar="BEST,...,WORST")
    about = "which of a student's results on a level counts (default: first)"
    network.add_argument("--replay", choices=("first", "best", "last"), help=about)
    about = "fit difficulties to the results (default: unless the Q-matrix gives them)"
    network.add_argument("--calibrate", action=argparse.BooleanOptionalAction, help=about)
    return parser


def _inputs(arguments: argparse.Namespace) -> tuple[Any, dict[str, Any]]:
    from analytics.skills.files import sort_files
    from analytics.study import Study, open_study

    if not arguments.files and not arguments.study:
        raise InputError("Give the files to read, or a study with --study. See --help.")
    if arguments.out:
        check_out(arguments.out, arguments.files)
        check_results_kept(arguments.out, arguments.study, "tracing", "proficiency", "reliability")
    study = open_study(arguments.study) if arguments.study else Study()
    return study, sort_files(arguments.files, arguments.student)


def _refuse(arguments: argparse.Namespace, options: tuple[str, ...], doing: str) -> None:
    for name in (name for name in options if getattr(arguments, name, None) is not None):
        raise InputError(f"--{name.replace('_', '-')} does not apply when {doing}.")


def _columns(arguments: argparse.Namespace, roles: tuple[str, ...]) -> dict[str, str | None]:
    return {role: getattr(arguments, role) for role in roles}


def _score(arguments: argparse.Namespace, study: Any, files: dict[str, Any]) -> Any:
    from analytics.skills import attempt_results, read_results, score_skills
    from analytics.skills.results import RESULT_ROLES

    replay = arguments.replay or "first"
    if "log" in files:
        outcomes = arguments.outcomes and arguments.outcomes.split(",")
        columns = _columns(arguments, RESULT_ROLES)
        results = read_results(files["log"], outcomes, replay, columns, arguments.dates)
    elif study.levels:
        results = attempt_results(study.assignments, replay)
    else:
        raise InputError("No file holds level results: a row with a student, level and outcome.")
    model = files.get("q_matrix"), files.get("hierarchy")
    return score_skills(results, *model, calibrate=arguments.calibrate, progress=show_progress)


def _trace(arguments: argparse.Namespace, study: Any, files: dict[str, Any]) -> Any:
    from analytics.skills import label_responses, read_responses, trace
    from analytics.skills.responses import RESPONSE_ROLES

    users = arguments.test_user or ()
    if "log" in files:
        columns = _columns(arguments, RESPONSE_ROLES)
        responses = read_responses(files["log"], users, columns, arguments.dates)
    elif study.levels:
        responses = label_responses(study.assignments, users)
    else:
        raise InputError("Give a log of responses, or a study whose labels the tags name.")
    traced = trace(responses, files["tags"], files.get("probabilities"), repeats=not arguments.once)
    return traced.grouped(arguments.k, arguments.seed, show_progress)


def skills(arguments: argparse.Namespace) -> None:
    """score skills: trace tagged responses, or put level results through a proficiency network"""
    from analytics.export.tracing import tables
    from analytics.skills import findings
    from analytics.skills.files import expect, is_dialogue
    from analytics.skills.states import mode_counts

    study, files = _inputs(arguments)
    if "tags" in files:
        expect(files, ("log", "tags", "probabilities"), "evidence tracing")
        _refuse(arguments, _NETWORK_ONLY, "tracing tagged responses")
        name, result = "tracing", _trace(arguments, study, files)
        said = [findings.tracing_finding(result), findings.groups_finding(result)]
        shown = {"scores": result.final, "untagged": result.untagged}
        shown |= {"groups": tables(result)["tracing_groups"]} if result.groups else {}
    elif "log" in files and is_dialogue(files["log"]) and not arguments.outcome:
        raise InputError(
            "To trace responses, also give a tag table with response and tags columns."
        )
    else:
        expect(files, ("log", "q_matrix", "hierarchy"), "the proficiency network")
        _refuse(arguments, _TRACING_ONLY, "there is no tag table")
        name, result = "proficiency", _score(arguments, study, files)
        said = [findings.proficiency_finding(result)]
        shown = {"scores": result.scores, "levels": result.levels}
    study = study.with_evidence(name, result) if "tags" in files else _with_scores(study, result)
    counts = mode_counts(shown["scores"]).reset_index()
    _finish(arguments, study, name, said, {"skills": counts, **shown})


def _with_scores(study: Any, proficiency: Any) -> Any:
    from analytics.skills.reliability import with_proficiency

    return replace(study, evidence=with_proficiency(study.evidence, proficiency))


def reliability(arguments: argparse.Namespace) -> None:
    """say whether skill scores can be reported: split-half reliability, and validity"""
    from analytics.skills import compare_forms, compare_halves, findings
    from analytics.skills.files import expect

    study, files = _inputs(arguments)
    scoring = {"log", "q_matrix", "hierarchy"}
    if "forms" in files:
        expect(files, ("forms", "tests"), "a comparison of given forms")
        _refuse(arguments, _NETWORK_ONLY, "Form A and B scores are given")
        result = compare_forms(files["forms"], not arguments.whole_forms, arguments.student)
    else:
        expect(files, (*scoring, "tests"), "reliability")
        if arguments.whole_forms:
            raise InputError("--whole-forms needs a file of Form A and B scores.")
        if scoring & set(files) or (study.levels and "proficiency" not in study.evidence):
            study = _with_scores(study, _score(arguments, study, files))
        elif "proficiency" in study.evidence:
            _refuse(arguments, _NETWORK_ONLY, "the study's own skill scores are used")
        else:
            raise InputError(
                "There are no scores to compare. Give level results, or a table with columns such "
                "as Energy_A and Energy_B."
            )
        result = compare_halves(study.evidence["proficiency"], show_progress)
    if "tests" in files:
        pairs = (text.partition("=") for text in arguments.tests or ())
        criteria = {skill: [n.strip() for n in names.split(",")] for skill, _, names in pairs}
        student = arguments.student and files["tests"].find(arguments.student)
        result = result.with_tests(files["tests"], criteria, student)
    elif arguments.tests:
        raise InputError("--tests needs a file of test scores, with one row for each student.")
    shown = {"skills": result.summary if arguments.json else findings.overview(result)}
    shown |= {"validity": result.validity, "unmatched": result.unmatched}
    said = [findings.reliability_finding(result)]
    _finish(arguments, study.with_evidence("reliability", result), "reliability", said, shown)


def _finish(
    arguments: argparse.Namespace, study: Any, name: str, said: list[str], tables: dict[str, Any]
) -> None:
    """Save, then print every table as JSON or the first as text."""
    notes = study.evidence[name].notes
    if arguments.out:
        study.save(arguments.out)
    if arguments.json:
        records = {n: json.loads(table.to_json(orient="records")) for n, table in tables.items()}
        say_json({"analysis": name, "finding": " ".join(said), **records, "notes": notes})
    else:
        table = tables["skills"].to_string(index=False, float_format="{:.3f}".format, na_rep="")
        say(*said, table, *notes, arguments.out and f"Wrote {arguments.out}")
