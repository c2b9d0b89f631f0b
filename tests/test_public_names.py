"""Every public name explains its arguments, and has an example that runs."""

import doctest
import inspect
import re

import pytest

import analytics as pl

pytestmark = pytest.mark.parametrize("name", pl.__all__)


def test_every_argument_is_explained(name):
    public = getattr(pl, name)
    entries = re.findall(r"^([\w, ]+) : \S", inspect.getdoc(public), re.M)
    explained = {argument for entry in entries for argument in entry.split(", ")}
    assert set(inspect.signature(public).parameters) - explained == set()


def test_the_example_runs(name):
    example = doctest.DocTestParser().get_doctest(getattr(pl, name).__doc__, {}, name, None, 0)
    assert any(step.want for step in example.examples)
    said = []
    assert not doctest.DocTestRunner(verbose=False).run(example, out=said.append).failed, said[0]
