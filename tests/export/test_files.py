import io
import zipfile

import pandas as pd
from python_calamine import CalamineWorkbook

from analytics.export import files

NAMES = ["=1+1", "{=1+1}", "@SUM(A1)", "-2+3", " =1", "2-9", "007", "-1", "http://a.example", None]


def test_csv_defuses_formulas_and_nothing_else():
    table = pd.DataFrame({"=name": pd.Categorical(NAMES), "n": -1.5})
    read = pd.read_csv(io.BytesIO(files.csv_bytes(table)), dtype=str, keep_default_na=False)
    assert read["'=name"].tolist() == [
        *("'=1+1", "{=1+1}", "'@SUM(A1)", "'-2+3", "' =1"),
        *("2-9", "007", "-1", "http://a.example", ""),
    ]
    assert set(read["n"]) == {"-1.5"}


def test_xlsx_keeps_text_as_text_and_loses_no_row(monkeypatch):
    monkeypatch.setattr(files, "SHEET_ROWS", 6)
    content = files.xlsx_bytes({"names": pd.DataFrame({"=name": NAMES, "n": range(10)})})
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    rows = [
        row
        for name in book.sheet_names
        for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python()[1:]
    ]
    assert rows == [[name or "", n] for n, name in enumerate(NAMES)]
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
