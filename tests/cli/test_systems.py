"""What differs on Windows and macOS, as far as any system can show it."""

import errno
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from analytics import paths
from analytics.cli import main
from analytics.quoting import command_line
from analytics.samples import SAMPLES
from tests import games

EVERYWHERE = ["My logs/week 1.csv", r"C:\Users\Ann Lee\a.csv", "algorithms=kmeans,som", "@id"]
EVERYWHERE += ["it's", "a&b (2)", "50%", "a;b|c", "#1", "Peña", "layout=by-level"]
SHELLS = {
    "sh": ("linux", ["-c"], ["$HOME", "`id`", 'say "hi"', "wow!", "ends\\"]),
    "pwsh": ("win32", ["-NoProfile", "-Command"], ["$HOME's", "`n", "“a”", "wow!"]),
    "cmd": ("win32", ["/c"], ["wow!"]),
}
"""Each shell's system, how it is given a line, and words that only its own quoting keeps whole."""
HERE = ("cmd", "pwsh") if sys.platform == "win32" else ("sh", "pwsh")


@pytest.mark.parametrize("shell", list(filter(shutil.which, HERE)))
def test_a_printed_command_reaches_the_program_word_for_word(shell, tmp_path, monkeypatch):
    system, options, own = SHELLS[shell]
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        line = command_line(["python", "echo.py", *EVERYWHERE, *own])
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    # A list would be quoted once more, in a way that cmd does not read.
    words = f"cmd /c {line}" if shell == "cmd" else [shell, *options, line]
    printed = subprocess.run(words, cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(printed) == [*EVERYWHERE, *own]


def test_the_samples_commands_name_whole_files_in_a_folder_with_spaces(playlens, tmp_path):
    _, printed, _ = playlens("samples", "--out", tmp_path / "My samples")
    lines = [line for line in printed.splitlines() if line.startswith("  playlens")]
    named = [word for line in lines for word in shlex.split(line) if "My" in word]
    assert named and all(Path(word).is_file() for word in named)


def test_a_wildcard_that_the_shell_left_is_expanded(playlens, tmp_path):
    for week in "12":
        games.planted(students=5, prefix=f"w{week}-").to_csv(tmp_path / f"{week}.csv", index=False)
    assert json.loads(playlens("inspect", tmp_path / "*.csv", "--json")[1])["students"] == 10
    status, _, said = playlens("inspect", tmp_path / "*.tsv")
    assert status == 2 and "*.tsv" in said


def test_output_that_a_windows_code_page_lacks_is_no_error(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    games.planted(students=5, levels=["一", "二"]).to_csv(tmp_path / "a.csv", index=False)
    assert main(["inspect", str(tmp_path / "a.csv")]) == 0
    sys.stdout.flush()
    assert b"2 levels (? and ?)" in sys.stdout.buffer.getvalue()


def test_another_name_for_an_input_is_not_overwritten(playlens, tmp_path):
    """On Windows and macOS, LOG.csv is such a name for log.csv."""
    (tmp_path / "log.csv").write_text("student,level\n")
    (tmp_path / "other.csv").hardlink_to(tmp_path / "log.csv")
    said = playlens("analyze", tmp_path / "log.csv", "--out", tmp_path / "other.csv")[2]
    assert "would overwrite the input" in said


@pytest.fixture
def export(playlens, small, tmp_path):
    small.save(tmp_path / "a.playlens")
    (tmp_path / "out").mkdir()
    return lambda *more: playlens(
        "export", tmp_path / "a.playlens", "--out", tmp_path / "out", *more
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_systems_own_files_do_not_block_an_export(export, tmp_path):
    for name in (".DS_Store", "._levels.csv", "Thumbs.db", "~$tables.xlsx"):
        (tmp_path / "out" / name).touch()
    assert export("--codes")[0] == 0


def test_a_file_that_is_open_in_excel_is_named_and_nothing_is_written(
    export, tmp_path, monkeypatch
):
    export()
    before, opened = contents(tmp_path / "out"), Path.open

    def locked(path, mode="r", *more, **named):
        if path.name == "levels.csv" and mode != "rb":
            raise PermissionError(errno.EACCES, "Permission denied")
        return opened(path, mode, *more, **named)

    monkeypatch.setattr(Path, "open", locked)
    status, _, said = export("--codes")
    assert status == 2 and "levels.csv: it is open in another program, such as Excel" in said
    assert contents(tmp_path / "out") == before


def test_a_disk_that_fills_during_an_export_leaves_the_earlier_one_whole(
    export, tmp_path, monkeypatch
):
    export()
    before, room = contents(tmp_path / "out"), [True, True]

    def filling(_):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", filling)
    assert "the disk is full" in export("--codes")[2]
    assert contents(tmp_path / "out") == before


def test_a_file_that_windows_holds_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 2, Path.replace

    def held(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(paths, "LOCKS_OPEN_FILES", True)
    paths.write_atomically(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"


def test_an_export_loads_neither_numba_nor_scikit_learn(tmp_path):
    script = (
        "import sys; from analytics.cli import main; assert main(sys.argv[1:]) == 0;"
        "assert not {'numba', 'sklearn'} & set(sys.modules)"
    )
    words = ["export", SAMPLES["beanstalk"].analyzed, "--out", tmp_path]
    subprocess.run([sys.executable, "-c", script, *words], check=True)
