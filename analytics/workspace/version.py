"""One state of a study's folder: its uploads, drafts, choices and results. It never changes."""

import re
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from analytics.fingerprints import digest
from analytics.recipe import Recipe
from analytics.recipe.labels import telling
from analytics.strategies.settings import Settings
from analytics.study import Study, results
from analytics.workspace import notes, opened

LOG = "log"
"""The area of the main job's uploads. Other analyses keep theirs under their own names."""
_RECIPES = 8


@dataclass(frozen=True)
class Record:
    """A version as it is stored. Paths are within the folder, and their files never change.

    `did` names the edit that made it. `recipe` (as TOML) and `settings` are the drafts for the next
    analysis, and `analyzed` the log's files at the last. `choices` are the further analyses'.
    """

    id: str = ""
    did: str = ""
    time: float = 0.0
    study: str = ""
    title: str = ""
    uploads: dict[str, list[str]] = field(default_factory=dict)
    recipe: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    analyzed: list[str] = field(default_factory=list)
    choices: dict[str, Any] = field(default_factory=dict)
    sample: bool = False

    def given_to(self, kind: str) -> str | None:
        """A fingerprint of an analysis's files and choices; None if it has neither."""
        own = {
            name: value
            for name, value in (*self.uploads.items(), *self.choices.items())
            if re.split("[-:]", name)[0] == kind and (name in self.choices or value)
        }
        return digest(sorted(own.items())) if own else None

    @property
    def files(self) -> set[str]:
        return {path for paths in self.uploads.values() for path in paths}


@dataclass(frozen=True, eq=False)
class Version:
    """`unsaved` is a study that an edit has put in place of the record's."""

    folder: Path
    record: Record
    unsaved: Study | None = None

    def changed(self, **fields: Any) -> "Version":
        return replace(self, record=replace(self.record, **fields))

    def uploads(self, area: str = LOG) -> list[Path]:
        paths = (self.folder / path for path in self.record.uploads.get(area, ()))
        return sorted(paths, key=lambda path: path.name)

    @property
    def recipe(self) -> Recipe | None:
        return None if self.record.recipe is None else _parsed(self.record.recipe)

    @property
    def settings(self) -> Settings:
        return Settings(**self.record.settings)

    @property
    def is_empty(self) -> bool:
        return not (self.record.files or self.record.study)

    @property
    def title(self) -> str:
        files = map(PurePosixPath, self.record.uploads.get(LOG) or self.record.files)
        first = min(files, key=lambda path: (path.stem, path.name), default=None)
        return self.record.title or (first.name if first else "Empty study")

    @property
    def study(self) -> Study | None:
        """The results, marked with whatever has changed here since they were made."""
        if self.unsaved is not None:
            return replace(self.unsaved, **self._marks(self.unsaved))
        if not self.record.study:
            return None
        return opened.study(self.folder / self.record.study, self._marks)

    @property
    def reading(self) -> str:
        """A fingerprint of the log's files and the recipe that they are read with."""
        return digest(self.record.uploads.get(LOG), self.record.recipe)

    def _marks(self, study: Study) -> dict[str, Any]:
        recipe, log = self.recipe or Recipe(), self.record.uploads.get(LOG)
        changed = {"the log": bool(log) and log != self.record.analyzed}
        if not study.scored:
            changed["the recipe"] = _relabelled(study, recipe).recipe != recipe
            changed["the variables that labels go by"] = telling(recipe.labels) != study.telling
            changed["the settings"] = self.settings != study.settings
        pending = tuple(what for what, differs in changed.items() if differs and study.levels)
        present: results.Prints = {}
        if study.results:
            areas = self.record.uploads.keys() - {LOG}
            present = results.file_prints({area: self.uploads(area) for area in sorted(areas)})
            present[results.FILTERS] = results.filters_print(recipe)
            if log and (not study.levels or changed["the log"] or changed.get("the recipe")):
                present[results.LOG] = notes.recall(self.folder, self.reading, "not read yet")
        return {"pending": pending, "present": present}

    def with_study(self, study: Study) -> "Version":
        title = study.title + " (new cohort)" * study.scored
        # Without a log, the study's own title is only the kind of its results.
        titled = self if self.record.files and not study.levels else self.changed(title=title)
        return replace(titled, unsaved=study)

    def with_analysis(self, study: Study) -> "Version":
        """With a study that was made from these uploads and drafts."""
        drafts: dict[str, Any] = {
            "recipe": study.recipe.to_toml(),
            "settings": asdict(study.settings),
        }
        if study.recipe == Recipe():
            drafts["recipe"] = None
        return self.with_study(study).changed(analyzed=self.record.uploads.get(LOG, []), **drafts)

    def with_recipe(self, recipe: Recipe | None) -> "Version":
        """With another draft. Its name and its rules for labels reach the study at once."""
        version = self.changed(recipe=recipe and recipe.to_toml())
        study = self.study if recipe else None
        if study and recipe and study.levels and _relabelled(study, recipe).recipe != study.recipe:
            return version.with_study(_relabelled(study, recipe))
        return version

    def with_settings(self, **changes: Any) -> "Version":
        return self.changed(settings=asdict(replace(self.settings, **changes)))

    def with_choice(self, name: str, value: Any) -> "Version":
        return self.changed(choices={**self.record.choices, name: value})

    def with_upload(self, area: str, path: Path) -> "Version":
        """With a file that `Workspace.store` has stored."""
        paths = {*self.record.uploads.get(area, ()), path.relative_to(self.folder).as_posix()}
        return self.changed(uploads={**self.record.uploads, area: sorted(paths)})

    def without_upload(self, area: str, path: Path) -> "Version":
        """Without a file, nor the recipe's rules for it."""
        paths = [own for own in self.record.uploads.get(area, ()) if self.folder / own != path]
        version, recipe = self.changed(uploads={**self.record.uploads, area: paths}), self.recipe
        namesakes = any(own.name == path.name for own in version.uploads(area))
        if area != LOG or recipe is None or namesakes:
            return version
        rules = {
            name: [rule for rule in getattr(recipe, name) if not rule.file.startswith(path.name)]
            for name in ("side_tables", "event_files")
        }
        return version.changed(recipe=recipe.replace(**rules).to_toml())


_parsed = lru_cache(_RECIPES)(Recipe.from_toml)


def _relabelled(study: Study, recipe: Recipe) -> Study:
    update = {"name": recipe.name, "labels": recipe.labels, "strategies": recipe.strategies}
    return replace(study, recipe=study.recipe.model_copy(update=update))
