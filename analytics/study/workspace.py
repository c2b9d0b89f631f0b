"""One study's private folder: its uploads, its draft recipe and settings, and its results."""

import hashlib
import hmac
import json
import re
import secrets
import shutil
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from analytics.errors import InputError
from analytics.paths import private_dir, write_atomically
from analytics.recipe import Recipe
from analytics.recipe.labels import telling
from analytics.strategies.settings import Settings
from analytics.study.model import Study

LOG = "log"
"""The area of the main job's uploads. Other analyses keep theirs under their own names."""


def private_key(*about: str) -> str:
    """An unguessable key that is the same each time this user asks about the same thing."""
    secret = private_dir() / "secret"
    if not secret.exists():
        write_atomically(secret, secrets.token_bytes(32))
    return hmac.new(secret.read_bytes(), json.dumps(about).encode(), "sha256").hexdigest()[:32]


@dataclass(frozen=True)
class Workspace:
    """`key` is unguessable, so holding it is the right to open the study."""

    key: str

    @classmethod
    def create(cls, key: str | None = None) -> "Workspace":
        workspace = cls(key or secrets.token_hex(16))
        workspace.folder.parent.mkdir(mode=0o700, exist_ok=True)
        workspace.folder.mkdir(mode=0o700, exist_ok=True)
        return workspace

    @classmethod
    def find(cls, key: str) -> "Workspace | None":
        valid = re.fullmatch(r"[0-9a-f]{32}", key) and cls(key).folder.is_dir()
        return cls(key) if valid else None

    @classmethod
    def all(cls) -> list["Workspace"]:
        """Every workspace, the most recently changed first."""
        found = (cls.find(folder.name) for folder in (private_dir() / "studies").glob("*"))
        return sorted(filter(None, found), key=lambda workspace: workspace.changed, reverse=True)

    @classmethod
    def holding(cls, study: Study, content: bytes | None = None) -> "Workspace":
        """A workspace with a copy of `study`. Given its file's content, the same one each time."""
        key = private_key(hashlib.sha256(content).hexdigest()) if content else None
        workspace = cls.create(key)
        if not workspace.study_path.exists():
            workspace.save_analysis(study)
        return workspace

    @property
    def folder(self) -> Path:
        return private_dir() / "studies" / self.key

    @property
    def study_path(self) -> Path:
        return self.folder / "study.playlens"

    @property
    def changed(self) -> datetime:
        return datetime.fromtimestamp(self.folder.stat().st_mtime)

    @property
    def title(self) -> str:
        names = [file.name for file in sorted(self.folder.glob("uploads/*/[!.]*"))]
        return self.recall("title") or (names[0] if names else "Empty study")

    def delete(self) -> None:
        shutil.rmtree(self.folder)

    def recall(self, name: str, default: Any = None) -> Any:
        """A small value kept with `remember`."""
        try:
            return json.loads(self._note(name).read_bytes())
        except (FileNotFoundError, ValueError):
            return default

    def remember(self, name: str, value: Any) -> None:
        write_atomically(self._note(name), json.dumps(value).encode())

    def _note(self, name: str) -> Path:
        # A file each, so that two tabs cannot overwrite each other's values.
        return self.folder / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.json"

    def uploads(self, area: str = LOG) -> list[Path]:
        return sorted((self.folder / "uploads" / area).glob("[!.]*"))

    def add_upload(self, name: str, content: bytes, area: str = LOG) -> None:
        """Keep a file under its own name, replacing one of the same name."""
        safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name).lstrip(". ")[-100:]
        if not safe:
            raise InputError(f"{name!r} is not a usable file name. Rename the file.")
        folder = self.folder / "uploads" / area
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(folder / safe, content)

    def fingerprint(self, area: str = LOG) -> str:
        """Text that changes whenever an upload does."""
        stats = ((file.name, file.stat()) for file in self.uploads(area))
        return json.dumps([(name, s.st_size, s.st_mtime_ns, s.st_ino) for name, s in stats])

    @property
    def recipe(self) -> Recipe | None:
        """The draft recipe, which the next analysis will use."""
        path = self.folder / "recipe.toml"
        return Recipe.from_toml(path.read_text(encoding="utf-8")) if path.exists() else None

    def save_recipe(self, recipe: Recipe | None) -> None:
        if recipe is None:
            (self.folder / "recipe.toml").unlink(missing_ok=True)
        else:
            write_atomically(self.folder / "recipe.toml", recipe.to_toml().encode())

    @property
    def settings(self) -> Settings:
        """The draft settings, which the next analysis will use."""
        return Settings(**self.recall("settings", {}))

    def save_settings(self, settings: Settings) -> None:
        self.remember("settings", asdict(settings))

    def save(self, study: Study) -> None:
        study.save(self.study_path)
        if study.levels:
            self.remember("title", study.title + " (new cohort)" * study.scored)

    def save_analysis(self, study: Study) -> None:
        """Save a study that was made from the present uploads and drafts."""
        self.save(study)
        self.save_recipe(study.recipe if study.levels else None)
        self.save_settings(study.settings)
        self.remember("analyzed", self.fingerprint())

    def stale(self, study: Study) -> list[str]:
        """What has changed since `study` was analyzed, in words."""
        recipe = self.recipe or Recipe()
        changed = {
            "the log": self.uploads() and self.recall("analyzed") != self.fingerprint(),
            "the recipe": relabelled(study, recipe).recipe != recipe,
            "the variables that labels go by": telling(recipe.labels) != study.telling,
            "the settings": self.settings != study.settings,
        }
        if study.scored:
            changed = {"the log": changed["the log"]}
        return [what for what, differs in changed.items() if differs and study.levels]


def relabelled(study: Study, recipe: Recipe) -> Study:
    """The study with `recipe`'s name and label rules, which need no new analysis."""
    update = {"name": recipe.name, "labels": recipe.labels, "strategies": recipe.strategies}
    return replace(study, recipe=study.recipe.model_copy(update=update))
