"""One log, saved in the ways that people save it."""

import gzip
import io
import json
import zipfile

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.errors import InputError
from analytics.logs import limits, read_log, read_table
from analytics.logs import text as text_module
from tests.logs.samples import assert_same, coded, simulated, write

LOG = simulated()
CSV = LOG.to_csv(index=False)
RECORDS = LOG.astype({"time": str}).to_dict("records")


def saved(method, frame=LOG, **options):
    buffer = io.BytesIO()
    getattr(frame, method)(buffer, index=False, **options)
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def dated(layout):
    return LOG.assign(time=LOG["time"].dt.strftime(layout)).to_csv(index=False)


HALVES = {
    "a.csv": LOG[:50].to_csv(index=False),
    "b.csv": LOG[50:].iloc[:, ::-1].to_csv(index=False),
}
FORMS = {
    "tabs": LOG.to_csv(index=False, sep="\t"),
    "semicolons": "sep=;\n" + LOG.to_csv(index=False, sep=";"),
    "all quoted": LOG.to_csv(index=False, quoting=1),
    "Windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CSV.replace("\n", "\r"),
    "UTF-16": CSV.encode("utf-16"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "decomposed accent": CSV.replace("ê", "e\u0302", 1),
    "padded title": "Game log,,,,,\nExported,today,,,,\n,,,,,\n" + CSV,
    "empty rows": CSV.replace("\n03", "\n\n,,,,,\n03"),
    "trailing separator": CSV.replace("T\n", "T,\n"),
    "upper-case header": CSV.replace(CSV[:41], CSV[:41].upper()),
    "a value in another case": CSV.replace("place", "Place", 1),
    "header repeated": HALVES["a.csv"] + LOG[50:].to_csv(index=False),
    "day first": dated("%d/%m/%Y %H:%M:%S"),
    "month first": dated("%m/%d/%y %I:%M:%S %p"),
    "month name": dated("%a, %d %b %Y %H:%M:%S GMT"),
    "date and clock apart": LOG.assign(date=LOG["time"].dt.date, time=LOG["time"].dt.time).to_csv(),
    "gzip": gzip.compress(CSV.encode(), mtime=0),
    "zip of two halves": zipped({**HALVES, "readme.txt": "Hello", "notes.csv": "a,b\n1,2\n"}),
    "xlsx": saved("to_excel", startrow=2, startcol=1),
    "Parquet": saved("to_parquet"),
    "JSON": json.dumps(RECORDS, indent=1),
    "wrapped JSON": json.dumps({"game": "x", "data": {"events": RECORDS}}),
    "JSON Lines": "\n".join(map(json.dumps, RECORDS)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_attempts(form, tmp_path):
    assert_same(coded(write(tmp_path, FORMS[form], "log")), coded(LOG))


def test_ids_stay_text_in_json(tmp_path):
    text = '{"id": 10213407285517229, "level": 2.10}\n{"id": null, "late": {"x": [1, 2]}}\n{oops\n'
    table = read_table(write(tmp_path, text))
    assert table.frame.to_numpy().tolist() == [["10213407285517229", "2.10", ""], ["", "", "1, 2"]]
    assert table.rejected[["line", "reason"]].to_numpy().tolist() == [[3, "not valid JSON"]]


def test_utf8_numbers_are_not_mistaken_for_another_encoding(tmp_path):
    text = "a,b\n" + "".join(f"{n},−{n}.5\n" for n in range(200))
    assert read_table(write(tmp_path, text)).frame["b"][1] == "−1.5"


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("strays", [{2: '"so'}, {2: '"so', 6: 'there"'}, {2: '"a', 6: '"b'}])
def test_stray_quotes_lose_no_row(separator, strays, tmp_path):
    lines = [["id", "said"], *([str(n), strays.get(n, "fine")] for n in range(9))]
    table = read_table(write(tmp_path, "".join(separator.join(line) + "\n" for line in lines)))
    assert table.frame.to_numpy().tolist() == lines[1:]


@pytest.mark.parametrize("block", [2**20, 700, 811])
def test_rejected_rows_keep_their_lines_across_blocks_and_multiline_cells(
    block, tmp_path, monkeypatch
):
    monkeypatch.setattr(text_module, "BLOCK_BYTES", block)
    lines = [f'{n},"one\ntwo",z' if n % 7 == 0 else f"{n},y,z" for n in range(300)]
    lines[100], lines[250] = "100,y", "250,y,z,extra"
    text = "a,b,c\n" + "\n".join(lines)
    table, physical = read_table(write(tmp_path, text)), text.split("\n")
    assert [physical[line - 1] for line in table.rejected["line"]] == ["100,y", "250,y,z,extra"]
    assert [physical[line - 1].split(",")[0] for line in table.lines] == list(table.frame["a"])
    assert (len(table), (table.frame["b"] == "one\ntwo").sum()) == (298, 43)


def test_repeated_names_are_numbered(tmp_path):
    assert read_table(write(tmp_path, ",a,a\n1,2,3\n")).names == ["column 1", "a", "a (2)"]


def test_a_file_passed_twice_is_read_once(tmp_path):
    log = read_log([write(tmp_path, CSV), write(tmp_path, CSV, "log (1).csv")])
    assert len(log.events) == len(LOG)


def far_cell():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "student")
        sheet.write("XFD1000000", "stray")
    return buffer.getvalue()


REFUSED = {
    "no rows": lambda: "student,level\n",
    "starts with data": lambda: CSV.partition("\n")[2],
    "5,000 columns": lambda: ("x," * 6000 + "x\n") * 2,
    "32 deep": lambda: '{"a":' * 100_000 + "1" + "}" * 100_000,
    "times its size": lambda: gzip.compress(b"a,b\n" * 10**7),
    "when unpacked": lambda: zipped({"a.csv": b"a,b\n" * 10**7}),
    "on one line": lambda: b"a" * (3 * limits.MAX_LINE_BYTES),
    "stray cell": far_cell,
    "cut short": lambda: FORMS["gzip"][:-30],
    "line 3, column": lambda: '[\n{"a": 1},\n{"a": }]',
    "not a table": lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0",
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_files_are_refused_with_the_cause(message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_table(write(tmp_path, REFUSED[message]()))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nothing\.csv cannot be opened"):
        read_log(tmp_path / "nothing.csv")


def test_a_data_frame_keeps_whole_numbers_whole():
    frame = pd.DataFrame({"id": [12345678901.0, None], "mixed": [1, "a"], "ok": [True, False]})
    assert read_table(frame).frame.to_numpy().tolist() == [
        ["12345678901", "1", "true"],
        ["", "a", "false"],
    ]


SPLINTERS = [
    b'"',
    b",",
    b"\n",
    b"\t",
    b"\0",
    b"\xff",
    b"{",
    b"]",
    b"1e999",
    b"-",
    b"99",
    b"\\ud800",
]
DAMAGE = st.tuples(st.floats(0, 1), st.integers(0, 40), st.sampled_from([b"", *SPLINTERS]))


@settings(max_examples=200)
@given(st.sampled_from(list(FORMS)), st.lists(DAMAGE, min_size=1, max_size=4), st.floats(0, 3))
def test_a_damaged_file_gives_a_result_or_a_message(tmp_path_factory, form, damage, length):
    data = FORMS[form] if isinstance(FORMS[form], bytes) else FORMS[form].encode()
    for where, cut, splinter in damage:
        at = int(where * len(data))
        data = data[:at] + splinter + data[at + cut :]
    try:
        attempts = coded(write(tmp_path_factory.getbasetemp(), data[: int(length * len(data))]))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert attempts.values.shape == (len(attempts.table), len(attempts.variables))
