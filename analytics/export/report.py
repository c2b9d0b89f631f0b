"""The report: one offline HTML file, in a teacher's or a reviewer's edition."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from heapq import nlargest

import pandas as pd

from analytics import registry
from analytics.charts.profiles import profile_figure
from analytics.charts.transition_map import map_figure, overview_figure
from analytics.charts.tuning import dbi_figure, kappa_figure
from analytics.charts.validation import holdout_figure
from analytics.contract.sections import Block, Chooser, Code, Edition, Panel, Section
from analytics.errors import InputError
from analytics.export.classroom import class_sections
from analytics.export.figures import agreement_glance
from analytics.export.html import render
from analytics.export.methods import (
    RECIPE_FILE,
    methods,
    repeat_command,
    rule_words,
    settings_table,
)
from analytics.export.strategies import strategy_sections
from analytics.export.tables import levels_shown
from analytics.strategies.callouts import callouts, lettered
from analytics.strategies.cohort import Cohort
from analytics.strategies.transitions import (
    MOST_COLUMNS,
    USUAL_COLUMNS,
    label_matrix,
    paths,
    readable_map,
    usual_bands,
)
from analytics.study import Study, cohort_fit, findings
from analytics.study.agreement import confirmation, confirmation_finding
from analytics.study.results import Result
from analytics.study.scoring import fit_finding
from analytics.theme import heatmap
from analytics.wording import count, group_words

MOST_MAPS, MOST_ROWS, MOST_LEVELS = 10, 300, 150
_HOW_STRATEGIES = (
    "Playlens looked for ways of playing that students keep from one level to the next, and "
    "checked "
    "that the same ways do not turn up when attempts are shuffled between students. A student's "
    "strategy is the one that best fits their attempts so far."
)


def report(study: Study, edition: Edition = "teacher", group: str | None = None) -> str:
    """Return a study's report, as HTML that works offline.

    Parameters
    ----------
    study : any study. Pass it through `with_codes` first to hide ids.
    edition : "teacher", or "reviewer" for the checks and the full methods.
    group : a class. The report then names and counts its students only.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import SAMPLES
    >>> study = pl.open_study(SAMPLES["beanstalk"].analyzed)  # simulated
    >>> "Class 1" in pl.report(study, "teacher", "Class 1")
    True
    """
    if edition not in ("teacher", "reviewer"):
        raise InputError(f"There is no edition {edition!r}. Choose teacher or reviewer.")
    sections: list[Section] = []
    if study.levels or group is not None:
        cohort = study.cohort if group is None else study.cohort.in_group(group)
        lasting = strategy_sections(study, cohort, edition)
        sections = [*lasting, *_maps(study, cohort, edition == "reviewer" and group is None)]
        if edition == "reviewer":
            sections += [_profiles(study, cohort), *_review(study)]
        else:
            by_level = (
                [_profiles(study, cohort)] if study.clustered and not study.strategies.k else []
            )
            sections = [*class_sections(study, cohort), *sections, *by_level]
    # Other evidence is about everyone, so one class's report leaves it out.
    for result in study.results if group is None else ():
        sections += [] if study.stale(result) else _further(study, result, edition)
    if study.levels:
        sections.append(_methods(study, group) if edition == "reviewer" else _how(study))
    if cautions := findings.cautions(study if group is None else replace(study, results=())):
        sections.insert(0, Section("Out of date", cautions[0], tuple(cautions[1:])))
    about = f"{edition.capitalize()}'s report" + (
        f" for {group_words(group)}" if group is not None else ""
    )
    # A file can be named after a student of another class.
    return render(study.title if group is None else study.recipe.name or "Study", about, sections)


def left_out(study: Study, edition: Edition, group: str | None) -> str:
    """What a report does not hold."""
    parts = ["the checks of the method, which the reviewer's edition has"] * (edition == "teacher")
    if edition == "teacher" and study.strategies.k and study.clustered:
        parts.append("the pictures of single levels")
    parts += ["who to see first and the small groups"] * (edition == "reviewer")
    if group is not None:
        kinds = dict.fromkeys(registry.analysis(r.kind).title.lower() for r in study.results)
        parts += ["the students of other classes", *kinds]
    parts += ["each child's own attempts"] * bool(study.levels)
    return f"This report leaves out {'; '.join(parts)}."


def _further(study: Study, result: Result, edition: Edition) -> list[Section]:
    several = sum(other.kind == result.kind for other in study.results) > 1
    ending = f": {result.name}" * several + " (simulated data)" * result.simulated
    sections = registry.analysis(result.kind).sections(result.value, edition)
    return [replace(section, title=section.title + ending) for section in sections]


def _maps(study: Study, cohort: Cohort, summed_up: bool) -> Iterator[Section]:
    walked = paths(cohort, by=usual_bands(cohort))
    notes, width = callouts(walked), len(walked.columns)
    blocks: list[Block] = [findings.study_finding(study)] if summed_up else []
    if width > 1:
        blocks += [overview_figure(walked, notes), lettered(notes)]
    blocks.append(findings.map_caption(walked))
    stride = min(max(USUAL_COLUMNS, -(-width // MOST_MAPS)), MOST_COLUMNS - 1)
    starts = range(0, max(width - 1, 1), stride)
    for first in starts[:MOST_MAPS]:
        figure = map_figure(readable_map(walked, first, min(first + stride, width - 1)), notes)
        opens = {} if cohort.free_order else dict(enumerate(walked.columns[: first + stride + 1]))
        blocks.append(figure.update_layout(meta={"opens": opens}))
    if len(starts) > MOST_MAPS:
        blocks.append(f"The maps stop after {MOST_MAPS * stride:,} of {width:,} columns.")
    yield Section("Transition map", findings.map_finding(walked), tuple(blocks))
    if width > 1 and walked.by == "label":
        matrix = heatmap(label_matrix(walked), "Next level", "This level")
        yield Section("Moves between labels", "How often each label led to each other.", (matrix,))


def _profiles(study: Study, cohort: Cohort) -> Section:
    shown, left_out = _busiest(study, study.clustered)
    panels = [
        Panel(
            f"{cluster}. {row['name']}",
            (
                "; ".join(filter(None, (row["label"], row["trust"]))),
                findings.cluster_facts(cohort, level, cluster),
                profile_figure(study.profiles[level], cluster),
                row["summary"],
            ),
            level,
        )
        for (level, cluster), row in cohort.clusters.query("attempts > 0").iterrows()
        if level in shown
    ]
    if not panels:
        return Section("Profiles", "No level has clusters, so there are no profiles.")
    lead = "The ways in which all students played each level. The chosen level prints."
    return Section("Profiles", lead, (Chooser("Level", tuple(panels)), *left_out))


def _busiest(study: Study, levels: Collection[str]) -> tuple[set[str], list[str]]:
    """The levels that get figures of their own, and a note if that is not all of `levels`."""
    shown = set(nlargest(MOST_LEVELS, levels, lambda level: len(study.attempts.rows[level])))
    note = f"These are the {MOST_LEVELS} most played of {len(levels):,} levels; exports have all."
    return shown, [note] if len(shown) < len(levels) else []


def _cut(table: pd.DataFrame) -> list[Block]:
    if len(table) <= MOST_ROWS:
        return [table] if len(table) else []
    return [table[:MOST_ROWS], f"The first {MOST_ROWS} of {len(table):,} rows; exports have all."]


def _review(study: Study) -> Iterator[Section]:
    levels = levels_shown(study)
    lead = f"{len(study.clustered):,} of {count(len(study.levels), 'level')} have clusters."
    yield Section("Levels", lead, tuple(_cut(levels.rename(columns=lambda n: n.replace("_", " ")))))
    panels = []
    shown, left_out = _busiest(study, [n for n, f in study.fits.items() if f.swept and f.solutions])
    for level, fit in study.fits.items():
        if level in shown:
            used = study.clustered[level].solution if level in study.clustered else None
            k = used.k if used else fit.solutions[0].k
            curves = dbi_figure(fit, k, {"In use": used} if used else {})
            kappas = kappa_figure(fit, k)
            agreed = findings.agreement_finding(fit, k, study.settings.min_kappa, used)
            why = [
                findings.level_finding(study, level),
                *findings.passed_over_finding(study, level),
            ]
            panels.append(Panel("Fit", (curves, *why), level))
            panels.append(Panel("Agreement", (kappas, agreed), level))
    if any(fit.agreements for fit in study.fits.values()):
        glance = [agreement_glance(study)] if len(confirmation(study)) else []
        blocks = (*glance, Chooser("Level", tuple(panels)), *left_out)
        yield Section("Agreement", confirmation_finding(study), blocks)
    if study.clustered:
        trust = study.clusters["trust"].value_counts()
        words = ", ".join(f"{n:,} {word}" for word, n in trust.items() if word) or "none"
        chart = (holdout_figure(cohort_fit(study)),) if study.holdout else ()
        lead = fit_finding(study) if study.holdout else "No students were held out."
        yield Section("Holdout and trust", lead, (*chart, f"Clusters: {words}."))


def _methods(study: Study, group: str | None) -> Section:
    # File names, the recipe's filters and the reader's notes can name other classes' students.
    private = group is not None
    recipe = study.recipe.model_copy(update={"filters": ()}) if private else study.recipe
    blocks: list[Block] = [*methods(study, with_notes=not private), settings_table(study.settings)]
    if not private:
        blocks += [
            "With the files that it names, this repeats the analysis:",
            Code(repeat_command(study)),
        ]
    blocks += [f"The recipe, {RECIPE_FILE}:", Code(recipe.to_toml())]
    return Section("Methods", "", tuple(blocks))


def _checks(study: Study) -> str:
    """Which checks the clusters passed. One that did not run is said not to have."""
    levels = confirmation(study)["level"]
    checks = [study.fits[level].null for level in levels]
    said = [f"Clusters are shown on {len(levels):,} of {count(len(study.levels), 'level')}."]
    if not study.settings.null_copies:
        said.append("They were not compared with chance.")
    elif len(levels):
        passed = sum(bool(check and check.passed) for check in checks)
        said.append(f"On {passed:,} of those they are clearer than chance.")
    if len(levels):
        confirmed = confirmation(study)["confirmed"].sum()
        said.append(f"A second, independent method finds the same clusters on {confirmed:,}.")
    return " ".join(said)


def _how(study: Study) -> Section:
    made = (
        f"Made with Playlens {study.versions.get('playlens', '')}. The reviewer's edition gives "
        "the full method."
    )
    if study.strategies.k:
        return Section("How this was made", "", (_HOW_STRATEGIES, made))
    blocks = (
        f"Attempts on each level were grouped by what students did. {_checks(study)} An attempt in "
        f"no group is labelled by itself. {count(len(study.overrides), 'level')} set by hand.",
        "A group of attempts takes the first label that fits:",
        [rule_words(rule) for rule in study.recipe.labels],
        findings.TRUST,
        made,
    )
    return Section("How this was made", "", blocks)
