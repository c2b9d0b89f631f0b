import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.errors import InputError
from analytics.recipe import Recipe, VariableRule

DOCS = Path(__file__).parents[2] / "docs"
TEXTS = [path.read_text(encoding="utf-8") for path in sorted(DOCS.glob("recipes/*.toml"))]
TEXTS += re.findall(r"```toml\n(.*?)```", (DOCS / "recipes.md").read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_the_documented_recipes_survive_a_round_trip(text):
    recipe = Recipe.from_toml(text.encode("utf-8-sig"))
    assert Recipe.from_toml(recipe.to_toml()) == recipe != Recipe()


@given(st.text(min_size=1), st.text())
def test_any_text_survives_a_round_trip(name, value):
    rule = VariableRule(name=name, merge={value: name, "x" * 99: ""}, when={"one_of": value})
    recipe = Recipe(name=name, variables=(rule,))
    assert Recipe.from_toml(recipe.to_toml()) == recipe


def test_defaults_are_left_out_but_none_is_not_a_default():
    assert (
        Recipe().with_roles(level=[], time=None).to_toml() == "version = 1\n\n[roles]\nlevel = []\n"
    )


def test_a_new_outcome_column_drops_the_old_rule():
    recipe = Recipe.from_toml('[roles]\noutcome = "score"\n[outcome]\nat_least = 2')
    assert recipe.with_roles(outcome="score", student="id").outcome.at_least == 2
    assert recipe.with_roles(outcome="solved").outcome is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = \n", "line 1"),
        ("version = 2", "Upgrade"),
        ("[roles]\nstudnet = 'a'", 'at roles studnet: .* nearest is "student"'),
        ("[[variables]]\nname = 'a'\n[[variables]]\nname = 'b'\nbins = 1", "variables #2: bins"),
        ("[[filters]]\nwhen = { matches = '(' }", "filters #1 when #1 matches"),
        ("[[variables]]\nname = 'a'\n[[variables]]\nname = 'a'", 'two variables are named "a"'),
        ("level_order = [2.10]", "in quotes"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=range(8),
)
def test_mistakes_are_named_with_their_place(text, message):
    with pytest.raises(InputError, match=message):
        Recipe.from_toml(text)


SPLINTERS = ["", '"', "[", "]", "{}", "=", "\n", "nan", "-1", "2024-01-01", "true", "[[]]", "\\"]


@settings(max_examples=300)
@given(st.sampled_from(TEXTS), st.floats(0, 1), st.sampled_from(SPLINTERS), st.booleans())
def test_a_damaged_recipe_gives_a_recipe_or_a_message(text, where, splinter, whole_value):
    places = list(re.finditer(r"(?<== ).*" if whole_value else r"\w+|\S", text))
    start, end = places[int(where * (len(places) - 1))].span()
    try:
        recipe = Recipe.from_toml(text[:start] + splinter + text[end:])
    except InputError as error:
        assert "ecipe" in str(error)
    else:
        assert Recipe.from_toml(recipe.to_toml()) == recipe


def test_importing_recipes_loads_no_data_library():
    script = "import sys, analytics.recipe; assert not {'numpy', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_label_rule_takes_one_name_without_brackets():
    label = Recipe.from_toml('[[labels]]\nname = "A"\nuses = "hint"\navoids = "undo"').labels[0]
    assert (label.uses, label.avoids) == (("hint",), ("undo",))


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ('[variables]\nname = "x"', "double brackets"),
        ("[roles]\nstudent = “player”", "straight quotes"),
        ('[[variables]]\nname = "x"\nmerge = { jump = 1 }', "text in quotes"),
    ],
)
def test_slips_in_toml_name_the_fix(text, fix):
    with pytest.raises(InputError, match=fix):
        Recipe.from_toml(text)
