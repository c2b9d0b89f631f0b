"""The manual's examples run, its links lead somewhere, and its reference pages are complete."""

import re
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest

import analytics as pl
from analytics.cli import parser

ROOT = Path(__file__).parents[1]
DOCS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"


def each(docs):
    return pytest.mark.parametrize("doc", docs, ids=lambda doc: doc.name)


def examples(doc):
    text = doc.read_text(encoding="utf-8")
    return re.findall(r"^```(python|console)\n(.*?)^```", text, re.S | re.M)


def run_examples(doc, playlens):
    """Run a page's examples in order, and return the names that they define."""
    names = {}
    for language, example in examples(doc):
        if language == "python":
            exec(compile(example, doc.name, "exec"), names)
            continue
        for line in (line for line in example.splitlines() if line.startswith("playlens ")):
            status, _, error = playlens(*shlex.split(line)[1:])
            assert status == 0, f"{line}: {error}"
    return names


def words_in_code(*pages):
    text = "".join((ROOT / "docs" / page).read_text(encoding="utf-8") for page in pages)
    spans = re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.S))
    return set(re.findall(r"\w+", " ".join(spans)))


@each([doc for doc in DOCS if examples(doc) and doc != TUTORIAL])
def test_examples_run(doc, tmp_path, monkeypatch, playlens):
    monkeypatch.chdir(tmp_path)
    run_examples(doc, playlens)


def test_the_tutorial_gives_what_it_says(shared, tmp_path, monkeypatch, playlens):
    monkeypatch.chdir(tmp_path)
    shutil.copy(shared / "logs/balance-scale/balance8.csv", tmp_path)
    names, text = run_examples(TUTORIAL, playlens), TUTORIAL.read_text(encoding="utf-8")

    found = pd.read_csv("tables/strategies.csv", index_col="strategy")
    rates = pd.read_csv("tables/strategy_profiles.csv", index_col=["strategy", "variable"])["rate"]
    rows = [line.split("|")[1:8] for line in re.findall(r"^\| \d \|.*", text, re.M)]
    assert found["trust"].tolist() == ["solid"] * len(rows)
    for number, *said in ([float(cell) for cell in row] for row in rows):
        shown = [*rates[number][["wc", "dc", "cwc", "cdc", "cbc"]], found.at[number, "stay"]]
        assert said == pytest.approx(shown, abs=0.011)

    one_to_two = "from_strategy == 2 and to_strategy == 3"
    move = pd.read_csv("tables/strategy_moves.csv").query(one_to_two).iloc[0]
    tests = pd.read_csv("tables/strategy_associations.csv").query(one_to_two)
    age = tests.set_index("covariate").loc["age"]
    assert f"{move['probability']:.1%} of the children" in text
    assert f"{age['odds_ratio']:.2f} times" in text
    assert f"{age['low']:.2f} to {age['high']:.2f}" in text
    assert {"Rule I", "Rule II"} < set(names["five"].strategy_table["name"])


@each(DOCS)
def test_commands_need_no_particular_shell(doc):
    commands = "".join(example for language, example in examples(doc) if language == "console")
    assert not re.findall(r"[\\'*$%#&;`]", commands)


@each(DOCS)
def test_links_lead_somewhere(doc):
    prose = re.sub(r"```.*?```|`[^`]*`", "", doc.read_text(encoding="utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = doc.parent / path if path else doc
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_recipe_key_and_choice_is_described():
    schema = pl.Recipe.model_json_schema()
    keys = [
        key for part in (schema, *schema["$defs"].values()) for key in part["properties"].items()
    ]
    choices = " ".join(choice for _, about in keys for choice in about.get("enum", ()))
    assert {*dict(keys), *choices.split()} - words_in_code("recipes.md") == set()


def test_every_setting_is_described():
    settings = {setting.name for setting in fields(pl.Settings)}
    assert settings - words_in_code("methods.md", "strategies.md") == set()


def test_every_table_is_described(small):
    tables = pl.study_tables(small)
    assert {*tables, *tables["assignments"]} - words_in_code("studies.md") == set()


def test_every_command_and_public_name_is_listed():
    commands = re.findall(r"^    (\w+)", parser().format_help(), re.M)
    assert "analyze" in commands
    assert set(commands) - words_in_code("cli.md") == set()
    assert set(pl.__all__) - words_in_code("api.md") == set()
