"""Commands on skills: scoring them, and judging the scores."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analytics.contract.command import Command, Printed, given, positive, refuse
from analytics.errors import InputError

if TYPE_CHECKING:
    from analytics.cli.further import Runner
    from analytics.study.inputs import Inputs

_TRACING_ONLY = ("game", "type", "prompt", "response", "test_user", "once", "k")
_NETWORK_ONLY = ("level", "outcome", "outcomes", "replay", "calibrate")


def _add_skills(parser: argparse.ArgumentParser) -> None:
    about = "a log with its tag table and any probability table; or level results with any "
    _add_common(parser, f"{about}Q-matrix and hierarchy")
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


def _add_reliability(parser: argparse.ArgumentParser) -> None:
    _add_common(parser, "Form A and B scores, or level results as for `skills`; and any tests")
    about = "each form is a whole test, so its correlation is the reliability"
    parser.add_argument("--whole-forms", action="store_true", help=about)
    about = "a skill's test columns, where their names do not show them; may be repeated"
    parser.add_argument("--tests", action="append", metavar="SKILL=PRE,POST[,TOTAL]", help=about)


def _add_common(parser: argparse.ArgumentParser, files: str) -> None:
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE", help=f"{files}; any order")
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


def _read(a: argparse.Namespace, runner: "Runner", area: str) -> tuple["Inputs", dict[str, Any]]:
    """The inputs, with the files in every skills area, and the files by what they are."""
    from analytics.skills.analysis import ANALYSES, sorted_files

    if not a.files and not a.study:
        raise InputError("Give the files to read, or a study with --study. See --help.")
    inputs = runner.inputs({own.kind: a.files for own in ANALYSES})
    return inputs, sorted_files(inputs, area, a.student)


def _score(a: argparse.Namespace, runner: "Runner", area: str) -> Any:
    from analytics.skills.results import RESULT_ROLES

    inputs, files = _read(a, runner, area)
    return runner.run(
        "proficiency",
        inputs,
        attempts="log" not in files and bool(runner.study.levels),
        outcomes=a.outcomes and a.outcomes.split(","),
        columns=given(a, RESULT_ROLES),
        area=area,
        **given(a, ("replay", "dates", "calibrate")),
    )


def skills(a: argparse.Namespace, runner: "Runner") -> Printed:
    """score skills: trace tagged responses, or put level results through a proficiency network"""
    from analytics.skills import findings
    from analytics.skills.files import is_dialogue
    from analytics.skills.report.tracing import tables
    from analytics.skills.responses import RESPONSE_ROLES
    from analytics.skills.states import mode_counts

    inputs, files = _read(a, runner, "tracing")
    if "tags" in files:
        refuse(a, _NETWORK_ONLY, "does not apply when tracing tagged responses")
        source = {"columns": given(a, RESPONSE_ROLES), "dates": a.dates}
        source["labels"] = "log" not in files and bool(runner.study.levels)
        source["test_users"] = a.test_user or ()
        kind, options = "tracing", {"repeats": not a.once, "k": a.k, "seed": a.seed}
        result = runner.run(kind, inputs, source=source, **options)
        said = [findings.tracing_finding(result), findings.groups_finding(result)]
        shown = {"scores": result.final, "untagged": result.untagged}
        shown |= {"groups": tables(result)["tracing_groups"]} if result.groups else {}
    elif "log" in files and is_dialogue(files["log"]) and not a.outcome:
        raise InputError(
            "To trace responses, also give a tag table with response and tags columns."
        )
    else:
        refuse(a, _TRACING_ONLY, "does not apply when there is no tag table")
        kind, result = "proficiency", _score(a, runner, "proficiency")
        said = [findings.proficiency_finding(result)]
        shown = {"scores": result.scores, "levels": result.levels}
    counts = mode_counts(shown["scores"]).reset_index()
    return _printed(kind, result, said, {"skills": counts, **shown})


def reliability(a: argparse.Namespace, runner: "Runner") -> Printed:
    """say whether skill scores can be reported: split-half reliability, and validity"""
    from analytics.skills import findings

    inputs, files = _read(a, runner, "reliability")
    study = runner.study
    if "tests" not in files:
        refuse(a, ["tests"], "needs a file of test scores, with one row for each student")
    if "forms" in files:
        refuse(a, _NETWORK_ONLY, "does not apply when Form A and B scores are given")
    elif a.whole_forms:
        raise InputError("--whole-forms needs a file of Form A and B scores.")
    elif files.keys() - {"tests"} or (study.levels and not study.latest("proficiency")):
        _score(a, runner, "reliability")
    else:
        refuse(a, _NETWORK_ONLY, "does not apply when the study's own skill scores are used")
    pairs = (text.partition("=") for text in a.tests or ())
    criteria = {skill: [name.strip() for name in names.split(",")] for skill, _, names in pairs}
    options = {"halves": not a.whole_forms, "student": a.student, "criteria": criteria}
    result = runner.run("reliability", inputs, scored=True, **options)
    shown = {"skills": result.summary if a.json else findings.overview(result)}
    shown |= {"validity": result.validity, "unmatched": result.unmatched}
    return _printed("reliability", result, [findings.reliability_finding(result)], shown)


def _printed(kind: str, result: Any, said: list[str], tables: dict[str, Any]) -> Printed:
    table = tables["skills"].to_string(index=False, float_format="{:.3f}".format, na_rep="")
    document = {"analysis": kind, "finding": " ".join(said), **tables, "notes": result.notes}
    return Printed([*said, table, *result.notes], document)


COMMANDS = (
    Command("skills", _add_skills, skills),
    Command("reliability", _add_reliability, reliability),
)
