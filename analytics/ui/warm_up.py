"""Load the kernels while the user reads the first screen; on a new install, compile them all."""

import pkgutil
import random
import threading
from contextlib import suppress
from importlib import import_module

import streamlit as st

import analytics
from analytics.errors import InputError

imported, compiling, finished = threading.Event(), threading.Event(), threading.Event()


def start(kernels: bool) -> None:
    """Import the packages in the background, and then, if `kernels` will be needed, load those."""
    threading.Thread(target=_run, args=(kernels,), daemon=True).start()


def _run(kernels: bool) -> None:
    try:
        _import_packages()
    finally:
        imported.set()
    if kernels:
        _load_kernels()


def _import_packages() -> None:
    """No page may run until this is done.

    If one thread imports a package while another imports one of its modules, each waits for the
    other, and Python ends the wait by handing over a half-made module.
    """
    for found in pkgutil.iter_modules(analytics.__path__, "analytics."):
        if found.ispkg:
            import_module(found.name)


def _load_kernels() -> None:
    from numba.core import event

    from analytics.workspace.folder import tidy_bins

    with suppress(InputError):
        tidy_bins()

    class Notice(event.Listener):
        def on_start(self, _: object) -> None:
            compiling.set()

        def on_end(self, _: object) -> None:
            pass

    try:
        with event.install_listener("numba:compile", Notice()):
            _main_job()
        if compiling.is_set():
            _strategies()
            _further_analyses()
    finally:
        finished.set()


def _main_job() -> None:
    from analytics.clustering.som_map import som_map
    from analytics.logs import read_log
    from analytics.samples import SAMPLES
    from analytics.study import analyze

    sample = SAMPLES["number_jumble"]
    [fit] = analyze(read_log(sample.files, sample.recipe), jobs=1).fits.values()
    som_map(fit.patterns, fit.weights, fit.solutions[0].labels)


def _strategies() -> None:
    from analytics.logs import read_log
    from analytics.recipe import Recipe
    from analytics.samples import SAMPLES, beanstalk
    from analytics.study import analyze

    recipe = Recipe.load(SAMPLES["beanstalk"].recipe).replace(side_tables=())
    played = beanstalk.simulate(0, [28], beanstalk.puzzles(random.Random(0))[::8])
    analyze(read_log(played.log, recipe), jobs=1)


def _further_analyses() -> None:
    from analytics.detectors import detect, observed_clips
    from analytics.logs import read_log
    from analytics.samples import sample_file, teams, tutor
    from analytics.sequences import find_patterns, read_activity

    find_patterns(read_activity(sample_file(teams.FILE)))
    log = read_log(tutor.SAMPLE.files, tutor.SAMPLE.recipe)
    detect(observed_clips(log, sample_file(tutor.OBSERVATIONS)), states=["bored"])


def notice() -> None:
    """Say in the sidebar that the kernels are being compiled, if they are."""
    if compiling.is_set() and not finished.is_set():
        st.sidebar.caption(
            "Playlens is getting ready, once only. Until it is, in a minute or two, Analyze is "
            "slow."
        )
