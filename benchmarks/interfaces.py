"""Time every feature through the Python API, the command line and the page, at two sizes.

    python -m benchmarks.interfaces [FEATURE ...]

Inputs come from the simulators, with seeds that the samples do not use. Each cell gives wall
seconds and the process's peak MiB. A command's time includes starting Python and its imports; the
API's and the page's are those of a process that has done the job once on the usual size.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import pandas as pd

import analytics as pl
from analytics import detectors, sequences, simulation, skills
from analytics.export.files import csv_files
from analytics.samples import beanstalk, dialogue, physics, teams, tutor
from benchmarks.measure import command, forget_peak, header, peak_mib, row
from benchmarks.pages import LANDED, chromium, until
from tests.browser.driver import App, Server
from tests.games import beanstalk_recipe

SEED = 2017


def write_inputs(folder: Path, times: int) -> None:
    """The usual size is that of each sample; `times` cohorts make a larger one."""

    def cohorts(simulate: Callable[[int], pd.DataFrame], *ids: str) -> pd.DataFrame:
        parts = [simulate(SEED + n) for n in range(times)]
        return pd.concat(p.assign(**{c: p[c] + f"-{n}" for c in ids}) for n, p in enumerate(parts))

    made = physics.simulate(199 * times, SEED)
    tutored = {SEED + n: tutor.simulate(SEED + n) for n in range(times)}
    tables = {
        "game": beanstalk.simulate(SEED, beanstalk.CLASS_SIZES * times).log,
        "talk": cohorts(lambda seed: dialogue.simulate(seed)[0], "user_id"),
        "tags": dialogue.simulate(SEED)[1],
        "teams": cohorts(teams.simulate, "team", "author"),
        "tutor": cohorts(lambda seed: tutored[seed][0], "Student", "Class"),
        "seen": cohorts(lambda seed: tutored[seed][1], "Student"),
        **{name: made[name] for name in ("results", "levels", "skills")},
    }
    folder.mkdir()
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    (folder / "game.toml").write_text(beanstalk_recipe().to_toml(), encoding="utf-8")
    analyze(folder).save(folder / "game.playlens")


def analyze(folder: Path) -> pl.Study:
    return pl.analyze(pl.read_log(folder / "game.csv", folder / "game.toml"))


def opened(folder: Path) -> pl.Study:
    return pl.open_study(folder / "game.playlens")


def network(folder: Path) -> list[Path]:
    return [folder / f"{name}.csv" for name in ("results", "levels", "skills")]


def give(app: App, paths: list[Path]) -> None:
    app.main.locator("input[type=file]").first.set_input_files(paths)


def press(app: App, name: str) -> None:
    app.main.get_by_role("button", name=name).first.click()


def on_study(app: App, folder: Path, page: str) -> App:
    return app.upload(folder / "game.playlens").shows(LANDED).go(page)


# A page function gets to its page, yields, and then does what is timed.
def analyze_page(app: App, folder: Path) -> Any:
    app.click("Upload a log").upload(folder / "game.toml", nth=1)
    yield
    give(app, [folder / "game.csv"])
    press(app, "Analyze")
    until(app, LANDED)


def download_page(button: str) -> Callable[..., Any]:
    def page(app: App, folder: Path) -> Any:
        on_study(app, folder, "Export")
        yield
        app.download(button)

    return page


def score_page(app: App, folder: Path) -> Any:
    on_study(app, folder, "New cohort")
    yield
    give(app, [folder / "game.csv"])
    until(app, "The new students fit")


def upload_page(title: str, names: str, result: str, view: str = "") -> Callable[..., Any]:
    def page(app: App, folder: Path) -> Any:
        app.go(title)
        if view:
            app.click(view, "radio")
        yield
        give(app, [folder / f"{name}.csv" for name in names.split()])
        until(app, result)

    return page


def detectors_page(app: App, folder: Path) -> Any:
    app.click("Upload a log").upload(folder / "tutor.csv").go("Detectors")
    yield
    give(app, [folder / "seen.csv"])
    press(app, "Build detectors")
    until(app, "beat chance")


def lab_page(app: App, folder: Path) -> Any:
    app.go("Simulation lab")
    if folder.name != "1":
        app.main.get_by_text("Algorithms and settings").click()
        app.main.get_by_role("spinbutton", name="Data sets").first.fill("100")
        app.page.keyboard.press("Enter")
        app.settle()
    yield
    press(app, "Simulate")
    until(app, "simulated data sets")


def detect(folder: Path) -> object:
    log = pl.read_log(folder / "tutor.csv")
    found = detectors.detect(detectors.observed_clips(log, folder / "seen.csv"))
    return detectors.apply_detectors(found, log)


def simulate(folder: Path) -> object:
    cells = tuple(cell for cell in simulation.CELLS if cell.k <= 10)
    cells = tuple(cell for cell in cells if (cell.mean_size, cell.size_variance) == (50, 9))
    design = simulation.Design(cells, ("kmeans", "som", "rock", "latent"), 10 * int(folder.name))
    return simulation.simulate(design)


@dataclass(frozen=True)
class Feature:
    api: Callable[[Path], object]
    words: str
    page: Callable[..., Any]


FEATURES = {
    "analyze": Feature(analyze, "analyze game.csv --recipe game.toml --out a", analyze_page),
    "score": Feature(
        lambda f: pl.score(study := opened(f), pl.read_log(f / "game.csv", study.recipe)),
        "score game.playlens game.csv --out a",
        score_page,
    ),
    "export": Feature(
        lambda f: csv_files(pl.study_tables(opened(f))),
        "export game.playlens --out tables",
        download_page("CSV tables"),
    ),
    "report": Feature(
        lambda f: pl.report(opened(f)),
        "report game.playlens --out a.html",
        download_page("Download the report"),
    ),
    "tracing": Feature(
        lambda f: skills.trace(skills.read_responses(f / "talk.csv"), f / "tags.csv").grouped(),
        "skills talk.csv tags.csv",
        upload_page("Skills", "talk tags", "most likely High"),
    ),
    "network": Feature(
        lambda f: skills.score_skills(*network(f)),
        "skills results.csv levels.csv skills.csv",
        upload_page("Skills", "results levels skills", "most likely", "From level results"),
    ),
    "reliability": Feature(
        lambda f: skills.compare_halves(skills.score_skills(*network(f))).summary,
        "reliability results.csv levels.csv skills.csv",
        upload_page("Reliability", "results levels skills", "correlate at"),
    ),
    "patterns": Feature(
        lambda f: sequences.find_patterns(sequences.read_activity(f / "teams.csv")),
        "patterns teams.csv",
        upload_page("Patterns", "teams", "More in Weak"),
    ),
    "detectors": Feature(detect, "detect tutor.csv --observations seen.csv", detectors_page),
    "simulate": Feature(
        simulate,
        "simulate --k 4 10 --mean-size 50 --size-variance 9 --replicates {} "
        "--algorithms kmeans som rock latent",
        lab_page,
    ),
}


def through_api(name: str, folders: list[Path]) -> list[tuple[float, float]]:
    found = []
    for folder in [folders[0], *folders]:
        start = time.perf_counter()
        FEATURES[name].api(folder)
        found.append((time.perf_counter() - start, peak_mib()))
    return found[1:]


def through_page(name: str, folders: list[Path], browser: Any) -> list[tuple[float, float]]:
    found = []
    with Server(folders[0].with_name(f"home-{name}")) as server:
        for folder in [folders[0], *folders]:
            app = App(browser, server.link, watch=False)
            steps = FEATURES[name].page(app, folder)
            next(steps)
            forget_peak(server.process.pid)
            start = time.perf_counter()
            next(steps, None)
            found.append((time.perf_counter() - start, peak_mib(server.process.pid)))
            app.close()
    return found[1:]


def main(names: list[str] | None = None) -> None:
    header("Feature", *(f"{way}{size}" for way in ("API", "CLI", "Page") for size in ("", " x10")))
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        folders = [Path(scratch, str(times)) for times in (1, 10)]
        for folder in folders:
            write_inputs(folder, int(folder.name))
        for name in names or FEATURES:
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                cells = fresh.submit(through_api, name, folders).result()
            for folder in folders:
                words = FEATURES[name].words.format(10 * int(folder.name)).split()
                cells.append(command(*words, cwd=folder))
            cells += through_page(name, folders, browser)
            row(name, *(f"{seconds:.2f} s, {peak:.0f}" for seconds, peak in cells))


if __name__ == "__main__":
    main(sys.argv[1:])
