"""The methods section and the command that repeats an analysis, from a study's own settings."""

from dataclasses import fields
from typing import Any

import pandas as pd

from analytics.quoting import command_line
from analytics.recipe import LabelRule
from analytics.strategies.choosing import rule_sentence
from analytics.strategies.review import title
from analytics.strategies.settings import Settings
from analytics.study import Study
from analytics.study.findings import solution_name
from analytics.study.strategies import methods_paragraph
from analytics.wording import count, listing

RECIPE_FILE = "study.recipe.toml"


def setting_text(value: Any) -> str:
    """A setting as `--set` takes it."""
    return ",".join(value) if isinstance(value, tuple) else "none" if value is None else str(value)


def repeat_command(study: Study) -> str:
    """The command that gives this study again, from its files and its exported recipe."""
    files = study.sources
    if study.scored:
        words = ["score", "original.playlens", *files]
    else:
        words = ["analyze", *files, "--recipe", RECIPE_FILE, "--seed", str(study.settings.seed)]
        for setting in fields(Settings):
            value = getattr(study.settings, setting.name)
            if setting.name != "seed" and value != setting.default:
                words += ["--set", f"{setting.name}={setting_text(value)}"]
        if study.overrides or study.forced or study.names or "new" in study.attempts.table:
            words += ["--like", "study.playlens"]
    return command_line(["playlens", *words, "--out", "repeated.playlens"])


def settings_table(settings: Settings) -> pd.DataFrame:
    rows = [
        (f.metadata["title"], setting_text(getattr(settings, f.name))[:40], f.metadata["help"])
        for f in fields(Settings)
    ]
    return pd.DataFrame(rows, columns=["Setting", "Value", "Meaning"])


def rule_words(rule: LabelRule) -> str:
    """When a label applies, in words."""
    tests = []
    if rule.success_at_least is not None:
        tests.append(f"{rule.success_at_least:.0%} or more are solved")
    if rule.success_above is not None:
        tests.append(f"more than {rule.success_above:.0%} are solved")
    if rule.uses:
        tests.append(f"most have {listing(rule.uses, joiner='or')}")
    if rule.avoids:
        tests.append(f"at most half have {listing(rule.avoids, joiner='or')}")
    return f"“{rule.name}” " + (f"if {listing(tests)}" if tests else "otherwise")


def _edits(study: Study) -> int:
    return sum(bool(c.name or c.label) for f in study.clustered.values() for c in f.clusters)


def methods(study: Study, with_notes: bool = True) -> list[str]:
    """Paragraphs that state what was done."""
    attempts, s = study.attempts, study.settings
    used = {name for fit in study.fits.values() for name in fit.variables}
    left_out = [v.name for v in attempts.variables if v.left_out and v.name not in used]
    data = (
        f"The log has {count(len(attempts.table), 'attempt')} by "
        f"{count(len(attempts.students), 'student')} on {count(len(study.levels), 'level')}, coded "
        f"as {count(len(attempts.variables), 'variable')}."
        + bool(left_out) * f" Left out of clustering: {listing(left_out, 12)}."
        + bool(study.recipe.filters)
        * f" The recipe applies {count(len(study.recipe.filters), 'filter')}."
    )
    if study.scored:
        split = "These students were assigned to an earlier study's frozen clusters."
    elif study.holdout:
        split = (
            f"{count(len(study.holdout), 'student')} ({count(study.is_holdout.sum(), 'attempt')}) "
            "were held out at random and played no part in any fit."
        )
    else:
        split = "No students were held out."
    skipped = [level for level in study.levels if study.status(level)[0] == "skipped"]
    exclusions = (
        f"On each level, variables that {s.rare} or fewer training attempts have, or lack, were "
        f"dropped. Levels with under {s.min_attempts} training attempts, {s.min_students} students "
        f"or {s.min_variables} variables were skipped: {listing(skipped, 20) or 'none'}."
    )
    theta = "the highest theta that reaches each k" if s.theta is None else f"theta {s.theta:g}"
    ran = {name for fit in study.fits.values() for name in fit.algorithms}
    stand_ins = listing(title(name) for name in sorted(ran - set(s.algorithms)))
    numeric = f" (on numeric levels {stand_ins} stood in for those that need 0/1 variables)"
    copies = "copies with each family of variables shuffled, and as many with its events dealt,"
    if study.outdated:
        copies = "copies with shuffled columns"
    fitting = (
        f"Each other level was clustered with {listing(map(title, s.algorithms), 10)}"
        f"{numeric * bool(stand_ins)} for "
        f"k = {s.k_min} to {s.k_max}, up to {s.pattern_share:.0%} of its distinct patterns, with "
        f"seed {s.seed}.{f' ROCK used {theta}.' * ('rock' in s.algorithms)} "
        f"{rule_sentence(s)} "
    ) + (
        f"A level had to beat {s.null_copies} {copies} at p ≤ {s.null_alpha:g}."
        if s.null_copies
        else "Levels were not compared with shuffled copies."
    )
    labelling = (
        "A cluster, or an attempt in none, takes the first label that fits its attempts, holdout "
        f"included: {'; '.join(map(rule_words, study.recipe.labels))}. Stability is the mean "
        f"Jaccard index over {count(s.resamples, 'resample')} of students. Intervals are 95%, with "
        "students as the sampling unit."
    )
    chosen = [
        f"{level} ({solution_name(found.solution)})"
        if (found := study.clustered.get(level))
        else f"{level} (unclustered)"
        for level in study.overrides
    ]
    lifted = [level for level in study.forced if level in study.fits]
    by_hand = (
        f"Overridden by the user: {listing(chosen, 100) or 'no level'}."
        + bool(lifted) * f" Size limits were lifted on {listing(lifted, 100)}."
        + bool(_edits(study) and not study.scored)
        * f" {count(_edits(study), 'cluster')} renamed or relabelled."
    )
    software = "Software: " + ", ".join(" ".join(pair) for pair in study.versions.items()) + "."
    method = "The method is that of Fossey (2017), with the departures in the Playlens manual."
    notes = " ".join([*attempts.notes, *study.notes]) * with_notes
    parts = [
        f"{data} {split}",
        notes,
        exclusions,
        fitting,
        labelling,
        methods_paragraph(study),
        by_hand,
        f"{method} {software}",
    ]
    return [part for part in parts if part]
