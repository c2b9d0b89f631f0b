"""The one runner of the further analyses' commands, and the command that lists their results."""

import argparse
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analytics import registry
from analytics.cli.common import (
    Commands,
    check_out,
    command,
    save_over,
    say,
    say_json,
    show_progress,
)
from analytics.contract.command import Command
from analytics.errors import InputError
from analytics.memo import remembered

if TYPE_CHECKING:
    from analytics.logs import Log
    from analytics.recipe import Recipe
    from analytics.study import Study
    from analytics.study.inputs import Inputs


def register(commands: Commands) -> None:
    for own in (own for entry in registry.REGISTRY for own in entry.package.COMMANDS):
        parser = command(commands, own.name, partial(_run, own), own.run.__doc__)
        own.arguments(parser)
        add = parser.add_argument_group("results").add_argument
        add("--study", type=Path, metavar="STUDY", help="build on this study, and add to a copy")
        add("--out", type=Path, metavar="STUDY", help="save; a study that is there keeps its work")
        add("--name", default="", help="name the result, to keep it beside others of its kind")
        add("--json", action="store_true", help="print JSON")

    parser = command(commands, "results", results)
    parser.add_argument("study", type=Path, metavar="STUDY")
    parser.add_argument("--remove", metavar="KIND[:NAME]", help="remove this result from the study")


class Runner:
    """Gives a command its study, runs analyses on it, and holds what they add."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        from analytics.study import Study

        self.study = self.open(arguments.study) if arguments.study else Study()
        self._name, self._memo = arguments.name, partial(remembered, {})

    @staticmethod
    def open(path: Path) -> "Study":
        from analytics.study import open_study

        return open_study(path)

    def inputs(
        self,
        areas: Mapping[str, Sequence[Path | None]],
        recipe: "Recipe | None" = None,
        read: Callable[[], "Log | None"] = lambda: None,
    ) -> "Inputs":
        from analytics.study.inputs import Inputs

        files = {area: [path for path in paths if path] for area, paths in areas.items()}
        recipe = recipe or self.study.recipe
        return Inputs(self.study, files, recipe, read, self._memo, show_progress)

    def run(self, kind: str, inputs: "Inputs", **options: Any) -> Any:
        from analytics.study.inputs import run_analysis, with_result

        result = run_analysis(kind, replace(inputs, study=self.study), self._name, **options)
        self.study = with_result(self.study, result)
        return result.value


def _run(own: Command, arguments: argparse.Namespace) -> None:
    if arguments.out:
        values = (v for value in vars(arguments).values() for v in _each(value))
        paths = (v for v in values if isinstance(v, Path) and v is not arguments.out)
        check_out(arguments.out, [path for path in paths if path.suffix != ".playlens"])
    runner = Runner(arguments)
    printed = own.run(arguments, runner)
    saved = save_over(runner.study, arguments.out) if arguments.out else []
    if arguments.json:
        say_json({name: _plain(value) for name, value in printed.document.items()})
    else:
        say(*printed.lines, *saved)


def _each(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _plain(value: Any) -> Any:
    import pandas as pd

    return json.loads(value.to_json(orient="records")) if isinstance(value, pd.DataFrame) else value


def results(arguments: argparse.Namespace) -> None:
    """list the further analyses that a study holds, or remove one"""
    from analytics.export.tables import results_table

    study = Runner.open(arguments.study)
    if arguments.remove:
        kind, _, name = arguments.remove.partition(":")
        names = [result.name for result in study.results if result.kind == kind]
        if not name and len(names) != 1:
            raise InputError(
                f"The study has {len(names)} results of the kind {kind}. Give KIND:NAME."
            )
        study = study.with_result_named(kind, name or names[0], None)
        study.save(arguments.study)
    table = results_table(study).drop(columns="tables")
    say(table.to_string(index=False) if len(table) else "The study holds no further analyses.")
