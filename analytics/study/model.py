"""A study: recipe, settings, data and results together, with the tables derived from them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

import analytics.study.results as results
from analytics import registry
from analytics.coding.attempts import Attempts, Events
from analytics.errors import InputError
from analytics.fingerprints import digest
from analytics.lasting import describing
from analytics.lasting.results import Strategies
from analytics.lasting.summary import strategy_columns, strategy_rows
from analytics.recipe import Recipe
from analytics.recipe.labels import SKIPPED, STOPPED, Tone
from analytics.strategies.clusters import NO_CLUSTER, LevelClusters
from analytics.strategies.cohort import Cohort
from analytics.strategies.criteria import mean_intervals
from analytics.strategies.help import level_norms
from analytics.strategies.labels import NO_OUTCOME, NO_RULE, apply_rules, label_evidence
from analytics.strategies.profiles import Profile, profile
from analytics.strategies.results import LevelFit
from analytics.strategies.settings import Settings
from analytics.study.names import STRATEGIES, Name, attempt_keys, names_for, with_name
from analytics.study.results import Prints, Result
from analytics.wording import level_words, listing

CLUSTER_COLUMNS = ["name", "summary", "trust", "doubts", "stability", "agreement", "set_label"]


@dataclass(frozen=True)
class Override:
    """The user's own choice for a level, for `override`.

    Parameters
    ----------
    algorithm : one of the study's, such as "som". None leaves the level unclustered.
    k : the number of clusters.
    theta : for ROCK; by default that of the study's settings.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import SAMPLES
    >>> study = pl.open_study(SAMPLES["beanstalk"].analyzed)  # simulated
    >>> pl.override(study, "2-9", pl.Override()).status("2-9")[0]
    'not clustered'
    """

    algorithm: str | None = None
    k: int = 0
    theta: float | None = None


def _given(text: str | None, old: str) -> str:
    return old if text is None else text.strip()


def _no_attempts() -> Attempts:
    text = pd.Categorical([], categories=pd.Index([], dtype=str))
    table = pd.DataFrame({"student": text, "level": text, "attempt": 0, "outcome": 0.0})
    nothing, students = sparse.csr_array((0, 0)), pd.DataFrame(index=text.categories)
    return Attempts(table, nothing, (), students, (), Events.blank(0), nothing)


@dataclass(frozen=True, eq=False)
class Study:
    """A recipe, settings, data and results together. Every change returns a new study.

    `analyze`, `score` and `open_study` make one; `Study()` is an empty one for further analyses.
    Read it through the tables `assignments`, `clusters` and `strategy_table`.

    Parameters
    ----------
    recipe, settings : what it was made with.
    attempts, holdout : the coded attempts, and the students who were kept out of every fit.
    fits, clustered : by level, every solution tried, and the clusters in use.
    overrides, dormant : the user's choices by level, and those of levels that the log now lacks.
    strategies : what lasts across levels.
    names : every name that the user gave, for whenever its group is found.
    forced : the levels that the user had clustered despite their size.
    scored : whether these are new students, all holdout, under another study's frozen clusters.
    sources, versions, notes : the log's file names, the software used, and remarks on the analysis.
    left_out : the reason for each variable that the training attempts showed to be unfit.
    telling : the variables that the label rules went by at the time.
    results : those of further analyses, the latest last; a study may have those alone.
    pending, present : where its files or drafts have changed since it was saved, what the main
        results lag behind, and the fingerprints of the inputs as they now are.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import SAMPLES
    >>> study = pl.open_study(SAMPLES["beanstalk"].analyzed)  # simulated
    >>> study.rename_strategy(1, "Counts bugs").strategy_table.at[1, "name"]
    'Counts bugs'
    >>> study.status("7-13")[0]
    'skipped'
    """

    recipe: Recipe = field(default_factory=Recipe)
    settings: Settings = field(default_factory=Settings)
    attempts: Attempts = field(default_factory=_no_attempts)
    holdout: tuple[str, ...] = ()
    fits: dict[str, LevelFit] = field(default_factory=dict)
    clustered: dict[str, LevelClusters] = field(default_factory=dict)
    overrides: dict[str, Override] = field(default_factory=dict)
    dormant: dict[str, Override] = field(default_factory=dict)
    strategies: Strategies = field(default_factory=Strategies)
    names: tuple[Name, ...] = ()
    forced: tuple[str, ...] = ()
    scored: bool = False
    sources: tuple[str, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)
    telling: tuple[tuple[str, ...], ...] = ()
    results: tuple[Result, ...] = ()
    pending: tuple[str, ...] = ()
    present: Prints = field(default_factory=dict)

    @property
    def levels(self) -> tuple[str, ...]:
        return self.attempts.levels

    @property
    def title(self) -> str:
        if self.results and not self.levels:
            kinds = (registry.analysis(result.kind).title for result in self.results)
            return self.recipe.name or listing(dict.fromkeys(kinds))
        # A second file of the same name is stored as "log (2).csv", which sorts first.
        file = re.sub(r" \(\d+\)(?=\.)", "", self.sources[0]) if self.sources else "Study"
        return self.recipe.name or file

    @property
    def simulated(self) -> bool:
        return results.is_simulated([*self.sources, self.recipe.name])

    def save(self, path: str | Path) -> None:
        """Write the study as one `.playlens` file. A failed save leaves the old file whole."""
        from analytics.study.archive import save_study

        save_study(self, path)

    @property
    def evidence(self) -> dict[str, Any]:
        """The value of each kind's latest result."""
        return {result.kind: result.value for result in self.results}

    def latest(self, kind: str) -> Result | None:
        return next((result for result in self.results[::-1] if result.kind == kind), None)

    def with_evidence(self, kind: str, value: object, name: str = "") -> "Study":
        """Add what a further analysis gave. It replaces only a result of the same name."""
        if kind not in registry.KINDS or not isinstance(value, registry.analysis(kind).result):
            raise InputError(f"A study holds the results of {listing(registry.KINDS, 20)} only.")
        return self.adding(Result(kind, name or registry.analysis(kind).name(value), value))

    def adding(self, result: Result) -> "Study":
        return replace(self, results=results.placed(self.results, result))

    def with_result_named(self, kind: str, name: str, new: str | None) -> "Study":
        """Rename a result, or with None remove it."""
        names = [result.name for result in self.results if result.kind == kind]
        if name not in names:
            raise InputError(f"The study has no result “{name}” of that kind.")
        if new is not None and (not new.strip() or (new.strip() in names and new.strip() != name)):
            raise InputError("Give the result a name that no other of its kind has.")
        kept = [r for r in self.results if new is not None or (r.kind, r.name) != (kind, name)]
        renamed = {(kind, name): (new or "").strip()}
        named = (replace(r, name=renamed.get((r.kind, r.name), r.name)) for r in kept)
        return replace(self, results=tuple(named))

    def stale(self, result: Result | None = None) -> list[str]:
        """What has changed since a result was made, or with None the main results, in words."""
        return results.changes(result.made_from, self.prints) if result else list(self.pending)

    @property
    def prints(self) -> Prints:
        return self.own_prints | self.present

    @cached_property
    def own_prints(self) -> Prints:
        """The fingerprints of what further analyses can take from the study itself."""
        prints = {results.FILTERS: results.filters_print(self.recipe)}
        if self.levels:
            prints[results.LOG] = results.play_print(self.attempts.table)
            prints[results.LABELS] = digest(self.assignments[["cluster", "label"]])
        for kind, value in self.evidence.items():
            if fingerprint := registry.analysis(kind).fingerprint:
                prints[f"{results.RESULT}:{kind}"] = fingerprint(value)
        return prints

    def rename(
        self, level: str, cluster: int, name: str | None = None, label: str | None = None
    ) -> "Study":
        """Name or relabel a cluster (numbered from 1). Empty text restores the computed one."""
        return self.with_name(self.cluster_name(level, cluster, name, label))

    def rename_strategy(
        self, strategy: int, name: str | None = None, note: str | None = None
    ) -> "Study":
        """Name a strategy (numbered from 1), or give it a note for teachers.

        Empty text restores the computed name, or the recipe's note.
        """
        return self.with_name(self.strategy_name(strategy, name, note))

    def cluster_name(
        self, level: str, cluster: int, name: str | None = None, label: str | None = None
    ) -> Name:
        """A name for the attempts of a cluster, which `with_name` can give to any study of them."""
        found = self.clustered.get(level)
        if found is None or cluster not in range(1, len(found.clusters) + 1):
            raise InputError(f"Level {level!r} has no cluster {cluster}.")
        if label and label.strip() in (SKIPPED, STOPPED):
            raise InputError(f"The map keeps “{label}” for absent students. Pick another label.")
        old, inside = found.clusters[cluster - 1], found.members == cluster - 1
        words = {"name": _given(name, old.name), "label": _given(label, old.label)}
        return Name.of(level, attempt_keys(self.attempts, level), inside, **words)

    def strategy_name(
        self, strategy: int, name: str | None = None, note: str | None = None
    ) -> Name:
        if strategy not in self.strategy_table.index:
            raise InputError(f"The study has no strategy {strategy}.")
        taken = (*self.strategy_table["name"].drop(strategy), SKIPPED, STOPPED)
        if name and name.strip() in taken:
            raise InputError(f"The name “{name}” is already in use. Pick another name.")
        old, inside = self.strategies.strategies[strategy - 1], self.strategy_labels == strategy - 1
        words = {"name": _given(name, old.name), "note": _given(note, old.note)}
        return Name.of(STRATEGIES, attempt_keys(self.attempts, STRATEGIES), inside, **words)

    def with_name(self, name: Name) -> "Study":
        """Give a name to its group, now if the study has it, or else whenever it returns."""
        return replace(self, names=with_name(self.names, name)).named([name.level])

    def named(self, levels: Iterable[str] | None = None) -> "Study":
        """The study with `names` put on its groups: those of some levels, or all and strategies."""
        wanted = {name.level for name in self.names} & {*(levels or (*self.clustered, STRATEGIES))}
        clustered, strategies = dict(self.clustered), self.strategies
        for level in wanted & clustered.keys():
            found, keys = clustered[level], attempt_keys(self.attempts, level)
            given = names_for(self.names, level, keys, found.members, len(found.clusters))
            pairs = zip(found.clusters, given, strict=True)
            clusters = tuple(replace(c, name=n.name, label=n.label) if n else c for c, n in pairs)
            clustered[level] = replace(found, clusters=clusters)
        if STRATEGIES in wanted and strategies.k:
            keys = attempt_keys(self.attempts, STRATEGIES)
            given = names_for(self.names, STRATEGIES, keys, self.strategy_labels, strategies.k)
            both = zip(strategies.strategies, given, strict=True)
            own = tuple(replace(s, name=n.name, note=n.note) if n else s for s, n in both)
            strategies = replace(strategies, strategies=own)
        return replace(self, clustered=clustered, strategies=strategies)

    def with_names_in_use(self) -> "Study":
        """The study with `names` made afresh from those that its groups now carry."""
        given = [
            self.cluster_name(level, number)
            for level, found in self.clustered.items()
            for number, own in enumerate(found.clusters, 1)
            if own.name or own.label
        ]
        strategies = enumerate(self.strategies.strategies, 1)
        given += [self.strategy_name(number) for number, own in strategies if own.name or own.note]
        return replace(self, names=tuple(given))

    @property
    def waiting_names(self) -> list[str]:
        """The names whose groups are not among those in use."""
        shown = {(STRATEGIES, s.name or s.note) for s in self.strategies.strategies}
        for level, found in self.clustered.items():
            shown |= {(level, c.name or c.label) for c in found.clusters}
        waiting = (n for n in self.names if n.given and (n.level, n.given) not in shown)
        return list(
            dict.fromkeys(
                f"“{n.given}”" + (f" on {level_words(n.level)}" if n.level else "") for n in waiting
            )
        )

    def status(self, level: str) -> tuple[str, str]:
        """A level's status and the reason for it, overrides included."""
        if level in self.overrides and level in self.clustered:
            return "clustered", "The solution was chosen by the user."
        if level in self.overrides:
            return "not clustered", "The user chose to leave this level unclustered."
        if level not in self.fits:
            return "skipped", "The study that scored these students has no such level."
        return self.fits[level].status, self.fits[level].reason

    @property
    def outdated(self) -> bool:
        """Whether some clusters passed only a null check that was blind to the ties of coding."""
        checks = (self.fits[level].null for level in self.clustered)
        return any(check and check.outdated for check in checks)

    @cached_property
    def is_holdout(self) -> np.ndarray:
        return self.attempts.table["student"].isin(self.holdout).to_numpy()

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        return {
            level: profile(
                self.attempts, level, found.members, len(found.clusters), self.fits[level].variables
            )
            for level, found in self.clustered.items()
        }

    @cached_property
    def strategy_labels(self) -> np.ndarray:
        """Each attempt's likeliest strategy, from 0; empty where none lasts."""
        members = self.strategies.members
        return members.chances.argmax(axis=1) if members else np.zeros(0, np.intp)

    @cached_property
    def strategy_profile(self) -> Profile:
        found = self.strategies
        return describing.everywhere(self.attempts, found.variables, self.strategy_labels, found.k)

    @cached_property
    def showcase_level(self) -> str:
        return describing.showcase_level(self.attempts, self.strategies, self.strategy_labels)

    @cached_property
    def strategy_names(self) -> list[str]:
        """The recipe's names for the strategies, or else their first ones; not the user's."""
        attempts, found, labels = self.attempts, self.strategies, self.strategy_labels
        rules = () if self.scored else self.recipe.strategies
        ruled = describing.named_by_rules(attempts, labels, found.k, rules)
        showcase = describing.on_level(attempts, found, labels, self.showcase_level)
        computed = describing.default_names(self.strategy_profile, showcase)
        kept = [own.original or name for own, name in zip(found.strategies, computed, strict=True)]
        return [ruled[j].name if j in ruled else name for j, name in enumerate(kept)]

    @cached_property
    def strategy_table(self) -> pd.DataFrame:
        """One row per strategy in use, indexed from 1, holdout included."""
        found, labels, table = self.strategies, self.strategy_labels, self.attempts.table
        if not found.k:
            return strategy_rows(found, (), (), table[:0], labels)
        names, summaries = self.strategy_names, describing.summaries(self.strategy_profile)
        rows = strategy_rows(found, names, summaries, table, labels)
        notes = {rule.name: rule.note for rule in self.recipe.strategies}
        by_recipe = [
            notes.get(shown) or notes.get(own, "")
            for shown, own in zip(rows["name"], names, strict=True)
        ]
        return rows.assign(note=rows["note"].where(rows["note"] != "", by_recipe))

    @cached_property
    def _cluster_row(self) -> np.ndarray:
        """Each attempt's row in `clusters`, or NO_CLUSTER."""
        rows, before = np.full(len(self.attempts.table), NO_CLUSTER), 0
        for level, found in self.clustered.items():
            inside = found.members >= 0
            rows[self.attempts.rows[level][inside]] = before + found.members[inside]
            before += len(found.clusters)
        return rows

    @cached_property
    def _evidence(self) -> pd.DataFrame:
        return label_evidence(self.attempts, self.recipe.labels)

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """One row per cluster in use, indexed by level and cluster (from 1), holdout included.

        `distinct` says that it is more than a variant of the level's largest with its label.
        """
        records = []
        for level, found in self.clustered.items():
            shape = self.profiles[level]
            for c, own in enumerate(found.clusters):
                name = own.name or own.original[0] or shape.short_name(c) or f"Cluster {c + 1}"
                label = own.label or own.original[1]
                trust = (own.trust, "; ".join(own.doubts), own.stability, own.agreement)
                records.append((level, c + 1, name, shape.sentence(c), *trust, label))
        table = pd.DataFrame(records, columns=["level", "cluster", *CLUSTER_COLUMNS])

        at, students = self._cluster_row, self.attempts.table["student"].cat.codes
        evidence = self._evidence.groupby(at).mean().reindex(table.index)
        unknown = [c.few_outcomes for found in self.clustered.values() for c in found.clusters]
        evidence["success"] = evidence["success"].mask(np.array(unknown, dtype=bool))
        by_rule = np.asarray(apply_rules(evidence, self.recipe.labels), dtype=object)
        set_label = table.pop("set_label")
        table["label"] = set_label.where(set_label != "", by_rule)
        sizes = students.groupby(at).agg(attempts="size", students="nunique")
        rates = self.criterion(self.attempts.table["outcome"].to_numpy())
        table = table.join(sizes.reindex(table.index, fill_value=0))
        table = table.join(rates[["mean", "low", "high"]].rename(columns={"mean": "solved"}))
        leaders = table.groupby(["level", "label"])["cluster"].transform("first")
        pairs = zip(table["level"], table["cluster"] - 1, leaders - 1, strict=True)
        table["distinct"] = np.array([self.profiles[n].differs(a, b) for n, a, b in pairs], bool)
        return table.set_index(["level", "cluster"])

    def criterion(self, values: np.ndarray) -> pd.DataFrame:
        """The mean of one value per attempt, with its interval, by position in `clusters`."""
        inside = self._cluster_row >= 0
        students = self.attempts.table["student"].cat.codes.to_numpy()
        return mean_intervals(values[inside], students[inside], self._cluster_row[inside])

    @cached_property
    def assignments(self) -> pd.DataFrame:
        """One row per attempt. `label` is its cluster's; `own_label` applies the rules to it alone.

        An attempt in no cluster has its own label as `label`.
        """
        at, own = self._cluster_row, apply_rules(self._evidence, self.recipe.labels)
        inside, labels = at >= 0, self.clusters["label"]
        occurring = {*own.unique(), *labels}
        names = [n for n in own.categories if n in occurring or n not in (NO_OUTCOME, NO_RULE)]
        if not self.attempts.has_outcome:
            names = [name for name in names if name in occurring]
        bands = pd.Index([*names, *sorted(occurring - set(names))], dtype=str)
        own = own.set_categories(bands)
        label, number = own.codes.astype(np.int32), np.zeros(len(at), dtype=np.int64)
        label[inside] = bands.get_indexer(labels)[at[inside]]
        number[inside] = labels.index.get_level_values("cluster").to_numpy()[at[inside]]
        misfit = np.zeros(len(at), dtype=bool)
        for level, found in self.clustered.items():
            misfit[self.attempts.rows[level]] = found.misfit
        return self.attempts.table[["student", "level", "attempt"]].assign(
            cluster=pd.arrays.IntegerArray(number, ~inside),
            label=pd.Categorical.from_codes(label, bands),
            outcome=self.attempts.table["outcome"].astype(float),
            holdout=self.is_holdout,
            own_label=own,
            misfit=misfit,
            **strategy_columns(self.strategies, len(at)),
        )

    @cached_property
    def cohort(self) -> Cohort:
        """All students, for the map and the class views."""
        tones = {rule.name: rule.tone for rule in reversed(self.recipe.labels)}
        names = self.assignments["label"].cat.categories
        bands: dict[str, Tone] = {name: tones.get(name, "neutral") for name in names}
        students, free = self.attempts.students, self.attempts.free_order
        cohort = Cohort(self.assignments, students, self.clusters, bands, self.levels, free)
        cohort = replace(cohort, norms=level_norms(cohort), strategies=self.strategy_table)
        news = self.attempts.table.filter(["new"])
        return replace(cohort, attempts=self.assignments.assign(band=self._bands(cohort), **news))

    def _bands(self, cohort: Cohort) -> pd.Series:
        """Each attempt's band on the map: its cluster's label, but its own word on being helped.

        Solving alone and solving with help often differ in one variable, so one cluster holds both.
        """
        label, own = self.assignments["label"], self.assignments["own_label"]
        by_user = [bool(c.label) for found in self.clustered.values() for c in found.clusters]
        solved = cohort.toned(label, "good", "helped") & cohort.toned(own, "good", "helped")
        differ = cohort.toned(label, "helped") != cohort.toned(own, "helped")
        return label.mask(solved & differ & ~np.array([*by_user, False])[self._cluster_row], own)
