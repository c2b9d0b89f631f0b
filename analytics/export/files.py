"""Tables as CSV and xlsx, in which users' text stays text."""

import io
import zipfile
from collections.abc import Mapping

import pandas as pd

SHEET_ROWS = 1_000_000
_FORMULA = r"\s*[=+\-@\t\r]"
_NUMBER = r"[+-]?[0-9]+(\.[0-9]+)?"


def _defused(values: pd.Series) -> pd.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if pd.api.types.is_numeric_dtype(values) or pd.api.types.is_datetime64_any_dtype(values):
        return values
    codes, distinct = pd.factorize(values)
    text = pd.Series([str(value) for value in distinct], dtype=str)
    risky = text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER)
    if not risky.any():
        return values
    return text.mask(risky, "'" + text).reindex(codes).set_axis(values.index)


def csv_bytes(table: pd.DataFrame) -> bytes:
    header = _defused(pd.Series(table.columns, dtype=str)).tolist()
    safe = pd.concat([_defused(values) for _, values in table.items()], axis=1)
    return safe.to_csv(index=False, header=header, lineterminator="\n").encode()


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def csv_files(tables: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    return {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}


def xlsx_bytes(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """One sheet per table, continued on further sheets past what one can hold."""
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        for name, table in tables.items():
            for part, start in enumerate(range(0, max(len(table), 1), SHEET_ROWS)):
                sheet = book.add_worksheet(name[:28] + f" {part + 1}" * bool(part))
                # Left to itself the writer makes formulas and links out of text.
                sheet.add_write_handler(str, Worksheet.write_string)
                sheet.freeze_panes(1, 0)
                for j, (column, values) in enumerate(table[start : start + SHEET_ROWS].items()):
                    sheet.set_column(j, j, max(12, len(str(column)) + 2))
                    sheet.write(0, j, str(column), bold)
                    sheet.write_column(1, j, values.astype(object).where(values.notna(), None))
    return buffer.getvalue()
