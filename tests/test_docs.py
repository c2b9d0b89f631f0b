"""The examples in the docs run, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(doc, language):
    return re.findall(rf"^```{language}\n(.*?)^```", doc.read_text(encoding="utf-8"), re.S | re.M)


def with_examples(language):
    docs = [doc for doc in DOCS if blocks(doc, language)]
    return pytest.mark.parametrize("doc", docs, ids=lambda doc: doc.name)


@with_examples("python")
def test_python_examples_run(doc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in blocks(doc, "python"):
        exec(compile(example, doc.name, "exec"), names)
    assert len(names) > 1


@with_examples("console")
def test_commands_run(doc, tmp_path, monkeypatch, playlens):
    monkeypatch.chdir(tmp_path)
    lines = "".join(blocks(doc, "console")).replace("\\\n", "").splitlines()
    for line in (line for line in lines if line.startswith("playlens ")):
        status, _, error = playlens(*shlex.split(line, comments=True)[1:])
        assert status == 0, f"{line}: {error}"


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_links_lead_somewhere(doc):
    prose = re.sub(r"```.*?```|`[^`]*`", "", doc.read_text(encoding="utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = doc.parent / path if path else doc
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
