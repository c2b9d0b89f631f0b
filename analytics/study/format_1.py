"""Bringing a study of format 1 to the present format."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from analytics import registry
from analytics.clustering import ALGORITHMS
from analytics.coding.attempts import Events, Kind, Tally, Variable
from analytics.lasting.results import Strategies
from analytics.recipe import Recipe, VariableRule
from analytics.recipe.labels import telling
from analytics.strategies.clusters import LevelClusters
from analytics.strategies.families import Family
from analytics.study.codec import Decoder
from analytics.study.model import Study
from analytics.study.results import LABELS, LOG, RESULT, Result

Document = dict[str, Any]
_NO_STRATEGIES = "This study was made before strategies were. Analyze it again to look for them."
_ATTEMPTS_READ = 'Columns read: student "student", level "level", outcome "outcome", order "order".'
_STAND_INS = {"rock": "ward", "latent": "gaussian"}


def upgraded(study: Document, decoder: Decoder) -> Study:
    """Every result stays as it was. What is added only lets the study be analyzed again."""
    recipe = Recipe.model_validate(study["recipe"])
    attempts = study["attempts"]
    values = decoder.decode(sparse.csr_array, attempts["values"])
    rules = {rule.name: rule for rule in recipe.variables or ()}
    marks: dict[tuple[str, str], int] = {}
    variables = [
        _variable(old, rules.get(old["family"]), recipe.roles.action or (), marks)
        for old in attempts["variables"]
    ]
    attempts.update(
        variables=variables,
        events=_events(values, variables, [value or rule for rule, value in marks]),
        trials=sparse.csr_array(values.shape, dtype=np.float32),
        grids=[{"rule": grid.pop("family"), **grid} for grid in attempts["grids"]],
    )
    with_gaps = {variables[j].name for j in values.indices[np.isnan(values.data)]}
    for fit in study["fits"].values():
        _upgrade_fit(fit, study["settings"]["algorithms"], with_gaps, decoder)
    del study["evidence"]
    shelved = decoder.decode(dict[str, LevelClusters], study.pop("shelved"))
    found = decoder.decode(Study, study | {"telling": telling(recipe.labels)})
    # Format 1 kept names on the clusters in use, and on those that an override had displaced.
    displaced = replace(found, clustered=shelved).with_names_in_use().names
    names = (*displaced, *found.with_names_in_use().names)
    return replace(found, names=names, strategies=Strategies(_NO_STRATEGIES))


def with_origins(study: Study) -> Study:
    """Name the further results, and work out which were made from the study's own attempts."""
    students, found = set(study.attempts.students.index), []
    for result in study.results:
        value, keys = result.value, []
        if result.kind == "tracing" and value.responses.from_labels:
            keys = [LOG, LABELS]
        elif result.kind == "proficiency" and _ATTEMPTS_READ in value.results.notes:
            value = replace(value, results=replace(value.results, from_attempts=True))
            keys = [LOG]
        elif result.kind == "reliability" and (scores := study.evidence.get("proficiency")):
            keys = [f"{RESULT}:proficiency"] * value.scores["game"].equals(scores.scores["eap"])
        elif result.kind == "detectors" and value.fields:
            keys = [LOG] * (set(value.applied["student"]) <= students)
        made_from = {key: study.own_prints[key] for key in keys if key in study.own_prints}
        simulated = result.kind == "detectors" and value.simulated
        simulated = simulated or (LOG in made_from and study.simulated)
        name = registry.analysis(result.kind).name(value)
        found.append(Result(result.kind, name, value, made_from, simulated))
    return replace(study, results=tuple(found))


def _variable(
    old: Document,
    rule: VariableRule | None,
    action: tuple[str, ...],
    marks: dict[tuple[str, str], int],
) -> Variable:
    """Format 1 knew a variable's rule alone. Its value and its count are read from its name."""
    name, cell = old["name"], old["cell"] and tuple(old["cell"])
    kind: Kind = "number" if old["numeric"] else "yes/no"
    variable = Variable(name, old["family"], name, kind, old["numeric"], old["left_out"], cell)
    variable = replace(variable, in_strategies=not old["left_out"])
    if rule is None:
        return variable
    tested = [column for test in rule.when for column in test.column or action]
    reads = tuple(tested) if rule.kind == "event" else rule.columns or action
    if rule.kind in ("flag", "number", "duration"):
        reads = (name if len(rule.columns) > 1 else rule.name,)
    if rule.bins:
        family = re.sub(r" (< \S+|≥ \S+|\S+ to < \S+)$", "", name)
        return replace(variable, family=family, kind="number", reads=reads)
    if rule.kind not in ("values", "event", "count"):
        return replace(variable, reads=reads)
    value, n = _parts(name, rule)
    return replace(
        variable,
        family=f"{rule.name}: {value}" if value else rule.name,
        kind="count" if len(rule.times) > 1 or old["numeric"] else "yes/no",
        tally=Tally(marks.setdefault((rule.name, value), len(marks)), n),
        reads=reads,
    )


def _parts(name: str, rule: VariableRule) -> tuple[str, int]:
    named = rule.kind == "values" or (rule.kind == "count" and (rule.columns or rule.pattern))
    template = rule.template or ("{name}: {value}" if named else "{name}")
    pattern = re.escape(template).replace(r"\{name\}", re.escape(rule.name))
    times = f"(?P<n>{'|'.join(map(str, rule.times))})"
    pattern = pattern.replace(r"\{value\}", "(?P<value>.*?)", 1).replace(r"\{n\}", times, 1)
    found = re.fullmatch(pattern if "{n}" in template else f"{pattern}( ×{times})?", name, re.S)
    parts = found.groupdict() if found else {"value": name}
    return parts.get("value") or "", int(parts.get("n") or 1)


def _events(values: sparse.csr_array, variables: list[Variable], names: list[str]) -> Events:
    """Format 1 kept no events, so each attempt gets the fewest that would give its variables."""
    cells, attempts = values.tocoo(), values.shape[0]
    mark = np.array([v.tally.mark if v.tally else -1 for v in variables], np.int64)[cells.col]
    low = np.array([v.tally.low if v.tally else 0 for v in variables])[cells.col]
    counted = (mark >= 0) & (cells.data > 0)
    width = len(names) + 1
    # The last mark stands for an unmarked event, which every attempt gets so that none is empty.
    keys = np.concatenate(
        [(cells.row * width + mark)[counted], np.arange(attempts) * width + width - 1]
    )
    keys, index = np.unique(keys, return_inverse=True)
    times = np.ones(len(keys), np.int64)
    np.maximum.at(times, index[: counted.sum()], (cells.data * low)[counted].astype(np.int64))
    attempt, mark = np.divmod(np.repeat(keys, times), width)
    ones = np.ones(len(mark), np.int8)
    marks = sparse.csr_array((ones, mark, np.arange(len(mark) + 1)), (len(mark), width))
    return Events(np.searchsorted(attempt, np.arange(attempts + 1)), marks[:, :-1], tuple(names))


def _upgrade_fit(fit: Document, asked: list[str], with_gaps: set[str], decoder: Decoder) -> None:
    numeric, patterns = fit["center"] is not None, decoder.decode(np.ndarray, fit["patterns"])
    for j, name in enumerate(fit["variables"]):
        if name in with_gaps:  # a missing number was stored as the mean
            patterns[patterns[:, j] == 0, j] = np.nan
    ran = {_STAND_INS.get(name, name) if numeric else name for name in asked}
    fit.update(
        patterns=patterns,
        families=[Family(n, "yes/no", (j,), None, (0, 1)) for j, n in enumerate(fit["variables"])],
        algorithms=[name for name in ALGORITHMS if name in ran and fit["status"] != "skipped"],
        weighed_on="kmeans" if numeric else "latent",
        null=fit["null"] and fit["null"] | {"outdated": True},
    )
