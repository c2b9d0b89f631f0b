"""Evidence tracing, the proficiency network and reliability, as analyses of a study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analytics.contract.analysis import Analysis
from analytics.errors import InputError
from analytics.fingerprints import digest
from analytics.logs import Table
from analytics.skills import findings
from analytics.skills.files import expect, sort_files
from analytics.skills.forms import Criteria
from analytics.skills.groups import MOST_K
from analytics.skills.proficiency import Proficiency, score_skills
from analytics.skills.reading import Columns
from analytics.skills.reliability import Reliability, compare_forms, compare_halves, compared_again
from analytics.skills.report import proficiency, reliability, tracing
from analytics.skills.responses import Responses, label_responses, read_responses
from analytics.skills.results import attempt_results, read_results
from analytics.skills.states import STATES
from analytics.skills.tracing import Tracing, trace

if TYPE_CHECKING:
    from analytics.study.inputs import Inputs
    from analytics.study.results import Result

TRACING, PROFICIENCY, RELIABILITY = "tracing", "proficiency", "reliability"
SCORING = ("log", "q_matrix", "hierarchy")


def sorted_files(inputs: "Inputs", area: str, student: str | None = None) -> dict[str, Table]:
    paths = inputs.files(area)
    return inputs.memo("skills' files", (paths, student), lambda: sort_files(paths, student))


def stored_tracing(inputs: "Inputs", labels: bool) -> "Result | None":
    """The latest tracing of the study's labels, or of responses."""
    own = (r for r in inputs.study.results[::-1] if r.kind == TRACING)
    return next((r for r in own if r.value.responses.from_labels == labels), None)


def responses_of(
    inputs: "Inputs",
    labels: bool = False,
    columns: Columns | None = None,
    dates: str | None = None,
    test_users: Sequence[str] = (),
) -> Responses:
    """The study's labels, or else a log's responses, or else those that the study holds."""
    if labels:
        attempts = inputs.attempts(labelled=True)
        depends = (inputs.used.copy(), test_users)
        return inputs.memo("responses", depends, lambda: label_responses(attempts, test_users))
    if log := sorted_files(inputs, TRACING, (columns or {}).get("student")).get("log"):
        how = (log, test_users, columns, dates, inputs.for_own_log())
        return inputs.memo("responses", how, lambda: read_responses(*how))
    if stored := stored_tracing(inputs, labels=False):
        return inputs.again(stored).responses
    raise InputError("Give a log of responses, or a study whose labels the tags name.")


def _trace(
    inputs: "Inputs",
    source: dict,
    tags: pd.DataFrame | None = None,
    probabilities: pd.DataFrame | None = None,
    repeats: bool = True,
    k: int | None = None,
    seed: int = 0,
) -> Tracing:
    """`source` has the arguments of `responses_of`. Tables given here replace the files'."""
    files = sorted_files(inputs, TRACING, source.get("columns", {}).get("student"))
    expect(files, ("log", "tags", "probabilities"), "evidence tracing")
    tagged = files["tags"] if tags is None else tags
    chances = files.get("probabilities") if probabilities is None else probabilities
    traced = trace(responses_of(inputs, **source), tagged, chances, repeats=repeats)
    stored = stored_tracing(inputs, traced.responses.from_labels)
    if stored and stored.value.groups and stored.value.responses is traced.responses:
        same = np.array_equal(stored.value.scores, traced.scores)
        if same and k in (None, stored.value.groups.k) and not files:
            return replace(traced, groups=stored.value.groups)
    return traced.grouped(k, seed, inputs.progress)


def most_groups(result: Tracing) -> int:
    return min(MOST_K, len(pd.DataFrame(result.scores).drop_duplicates()))


def _score(
    inputs: "Inputs",
    attempts: bool = False,
    outcomes: Sequence[str] | None = None,
    replay: str = "first",
    columns: Columns | None = None,
    dates: str | None = None,
    calibrate: bool | None = None,
    area: str = PROFICIENCY,
) -> Proficiency:
    """Score the study's `attempts`, or else a log's results, or else those that the study holds."""
    files = sorted_files(inputs, area, (columns or {}).get("student"))
    expect(files, (*SCORING, *["tests"] * (area == RELIABILITY)), "the proficiency network")
    model, stored = files.get("q_matrix"), None
    own = (r for r in inputs.study.results[::-1] if r.kind == PROFICIENCY)
    if attempts:
        results = attempt_results(inputs.attempts(), replay)
    elif "log" in files:
        how = (files["log"], outcomes, replay, columns, dates, inputs.for_own_log())
        results = inputs.memo("level results", how, lambda: read_results(*how))
    elif found := next((r for r in own if not r.value.results.from_attempts), None):
        stored = inputs.again(found)
        results = stored.results
    else:
        raise InputError("No file holds level results: a row with a student, level and outcome.")
    if stored and not files and calibrate in (None, stored.calibrated):
        return stored
    given = stored.given if stored and not files else model
    return score_skills(
        results, given, files.get("hierarchy"), calibrate=calibrate, progress=inputs.progress
    )


def _judge(
    inputs: "Inputs",
    halves: bool = True,
    student: str | None = None,
    criteria: Criteria | None = None,
    scored: bool = False,
) -> Reliability:
    """Compare given forms, or else halves of the files' level results or of the study's scores.

    `scored` says that the study's scores are those of the files.
    """
    files = sorted_files(inputs, RELIABILITY, student)
    expect(
        files, ("forms", "tests") if "forms" in files else (*SCORING, "tests"), "this comparison"
    )
    if forms := files.get("forms"):
        result = compare_forms(forms, halves, student and forms.find(student), inputs.for_own_log())
    elif files.keys() - {"tests"} and not scored:
        result = compare_halves(_score(inputs, area=RELIABILITY), inputs.progress)
    elif scores := inputs.result(PROFICIENCY):
        result = compare_halves(scores, inputs.progress)
    elif stored := inputs.study.latest(RELIABILITY):
        result = inputs.again(stored)
    else:
        raise InputError(
            "There are no scores to compare. Give level results, or a table with columns such as "
            "Energy_A and Energy_B."
        )
    if tests := files.get("tests"):
        return result.with_tests(
            tests, criteria, student and tests.find(student), inputs.for_own_log()
        )
    return result


def _own_skills(scores: pd.DataFrame, student: str) -> list[str]:
    """One student's scores; of several games, those of the last."""
    own = scores[scores["student"] == student].drop_duplicates("skill", keep="last")
    return (
        [
            findings.own_finding(own),
            "Each figure is how likely that is, not a mark.",
            findings.CHECK_FIRST,
        ]
        if len(own)
        else []
    )


ANALYSES = (
    Analysis(
        kind=TRACING,
        title="Skills from responses",
        page="skills",
        result=Tracing,
        areas={TRACING: "A log of prompts and responses, and its tag table"},
        run=_trace,
        name=lambda r: "From the study's labels" if r.responses.from_labels else "From responses",
        tables=tracing.tables,
        sections=tracing.sections,
        students={"responses.rows": ("student",)},
        own_words=STATES,
        resorted=Tracing.by_student,
        about_student=lambda result, student: _own_skills(result.final, student),
    ),
    Analysis(
        kind=PROFICIENCY,
        title="Skills from level results",
        page="skills",
        result=Proficiency,
        areas={PROFICIENCY: "Level results and, for several skills, a Q-matrix and a hierarchy"},
        run=_score,
        name=lambda r: "From the study's attempts" if r.results.from_attempts else "From results",
        tables=proficiency.tables,
        sections=proficiency.sections,
        students={"results.rows": ("student",)},
        own_words=STATES,
        resorted=Proficiency.by_student,
        about_student=lambda result, student: _own_skills(result.scores, student),
        fingerprint=lambda result: digest(result.margins.ravel()),
    ),
    Analysis(
        kind=RELIABILITY,
        title="Reliability",
        page="reliability",
        result=Reliability,
        areas={RELIABILITY: "Form A and B scores, or level results; and any test scores"},
        run=_judge,
        name=lambda result: "Given forms" if result.levels is None else "Halves of the game",
        tables=reliability.tables,
        sections=reliability.sections,
        students={"scores": ("student",), "unmatched": ("student",)},
        own_words=STATES,
        resorted=Reliability.by_student,
        refreshed=lambda old, inputs: compared_again(old, inputs.result(PROFICIENCY)),
    ),
)
