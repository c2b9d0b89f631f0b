import json

import pandas as pd
import pytest

SMALL = ("simulate", "--k", 4, "--mean-size", 50, "--size-variance", 9, "--replicates", 3)


def test_markdown_json_and_files_hold_the_same_numbers(playlens, tmp_path):
    status, printed, _ = playlens(*SMALL, "--out", tmp_path)
    assert status == 0
    row = next(line for line in printed.splitlines() if "p = 0.9" in line).split("|")[2:-1]
    assert [cell.strip() for cell in row] == ["3", "100 (100)", "100 (96)", "100 (100)", "100"]
    assert (tmp_path / "summary.md").read_text() == printed
    document = json.loads(playlens(*SMALL, "--json")[1])
    saved = pd.read_csv(tmp_path / "simulated_table20.csv")
    pd.testing.assert_frame_equal(pd.DataFrame(document["table20"]), saved)
    spent = json.loads((tmp_path / "time.json").read_text())
    assert spent["data_sets"] == 9
    assert spent["cpu_seconds"] > 0


def test_a_time_limit_prints_what_is_finished(playlens, tmp_path):
    status, printed, said = playlens("simulate", "--minutes", 0, "--jobs", 1, "--out", tmp_path)
    assert (status, said.strip()) == (0, "Stopped early. Run the same command to go on.")
    assert "1 of 960 simulated data sets (48 cells, 0 to 1 each)" in printed


def test_s1_and_a_level(playlens, small, tmp_path):
    assert "| S1 " in playlens("simulate", "--feasibility", "s1", "--algorithms", "ROCK")[1]
    small.save(tmp_path / "a.playlens")
    words = ("simulate", "--replicates", 1, "--level", tmp_path / "a.playlens")
    assert "clusters of level 1-1 are real" in playlens(*words, "1-1")[1]
    assert "Choose from 1-1, 1-2 and 1-10" in playlens(*words, "9")[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--k 1000", "k must be a whole number from 2 to 100"),
        ("--p 30", "p must be a number from 0 to 1"),
        ("--replicates 4000", "192,000 data sets are past the limit"),
        ("--algorithms dbscan", "There is no algorithm 'dbscan'"),
        ("--starts 10", "only under the dissertation preset"),
        ("--minutes nan", "minutes must be"),
        ("--feasibility S1 --k 4", "--k cannot go with --feasibility"),
    ],
)
def test_bad_input_gets_one_message_and_no_folder(playlens, tmp_path, words, message):
    status, printed, error = playlens("simulate", *words.split(), "--out", tmp_path / "run")
    assert (status, printed, error.count("\n")) == (2, "", 1)
    assert message in error
    assert not (tmp_path / "run").exists()
