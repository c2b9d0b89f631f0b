"""The simulated samples in sample_data, and the simulators that make them."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from analytics.paths import app_dir


@dataclass(frozen=True)
class Sample:
    """A log for the main job. `settings` holds the fields of `Settings` that it changes."""

    name: str
    title: str
    about: str
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def recipe(self) -> Path:
        return sample_file(f"{self.name}.toml")

    @property
    def analyzed(self) -> Path:
        """The study made from it, where one is shipped."""
        return sample_file(f"{self.name}_analyzed_simulated.playlens")

    @property
    def files(self) -> list[Path]:
        """The log, then any side table."""
        folder = sample_file("")
        levels = folder.glob(f"{self.name}_levels_simulated*")
        return [*sorted(folder.glob(f"{self.name}_simulated*")), *levels]


SAMPLES = {
    sample.name: sample
    for sample in (
        Sample(
            "beanstalk",
            "Beanstalk",
            "177 simulated children in seven classes balance a scale over 93 levels.",
        ),
        Sample(
            "number_jumble",
            "Number Jumble",
            "119 simulated players of one multiplication grid; ten of them add instead.",
            {"holdout_share": 0.0},
        ),
    )
}
FURTHER = {
    "Dialogue: simulated players choose responses that are tagged with skills.": (
        "skills dialogue_simulated.csv.gz dialogue_tags_simulated.csv"
    ),
    "Physics: simulated trophies on 75 levels, with a Q-matrix and tests.": (
        "reliability physics_results_simulated.csv.gz physics_levels_simulated.csv "
        "physics_skills_simulated.csv physics_tests_simulated.csv"
    ),
    "Teams: seven simulated teams use tickets, a wiki and version control.": (
        "patterns teams_simulated.csv.gz"
    ),
    "Tutor: a simulated log with simulated field observations.": (
        "detect tutor_simulated.csv --observations tutor_observations_simulated.csv"
    ),
}
"""The samples of the further analyses, each with the command that runs it."""


def sample_file(name: str) -> Path:
    return app_dir() / "sample_data" / name


def write_tables(folder: Path) -> None:
    """Run every simulator: each module here whose `tables()` gives files by name."""
    names = (module.name for module in iter_modules(__path__) if module.name != "__main__")
    for module in (import_module(f"{__name__}.{name}") for name in names):
        for name, table in getattr(module, "tables", dict)().items():
            packing = {"method": "gzip", "mtime": 0} if name.endswith(".gz") else None
            separator = "\t" if ".tsv" in name else ","
            table.to_csv(
                folder / name, sep=separator, index=False, lineterminator="\n", compression=packing
            )
