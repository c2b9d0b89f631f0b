"""The largest input that is read. Past these, the reader stops at once with a message."""

from analytics.errors import InputError

MAX_FILE_BYTES = 4 * 10**9
MAX_UNPACKED_BYTES = 4 * 10**9
MAX_DOCUMENT_BYTES = 10**9  # a JSON array or a workbook, which is held whole in memory
MAX_PACKING = 500  # logs pack 10 to 100 times; only a file of one repeated line packs more
MAX_FILES = 20_000  # in a zip or folder
MAX_LINE_BYTES = 16 * 2**20
MAX_ROWS = 50_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 10**9  # of Parquet or JSON, where an empty or constant column takes no room
MAX_SHEET_CELLS = 50_000_000
MAX_REJECTED_ROWS = 200_000
MAX_NESTING = 32
MAX_LEVELS = 100_000
MAX_VARIABLES = 20_000


def check(found: int, limit: int, subject: str, what: str, fix: str) -> None:
    if found > limit:
        raise InputError(f"{subject} has over {limit:,} {what}, which is the limit. {fix}")


def check_columns(found: int, name: str) -> None:
    check(found, MAX_COLUMNS, name, "columns", "Export only the columns that you need.")


def check_rows(found: int, name: str) -> None:
    check(found, MAX_ROWS, name, "rows", "Export fewer students or a shorter period.")


def check_rejected(found: int, name: str, first: tuple[int, str]) -> None:
    fix = f"The first is line {first[0]:,}: {first[1]}. Check that the file is a table."
    check(found, MAX_REJECTED_ROWS, name, "unreadable rows", fix)


def check_unpacked(unpacked: int, packed: int, name: str) -> None:
    fix = "Unpack it and pass only the log."
    check(unpacked, MAX_UNPACKED_BYTES, name, "bytes when unpacked", fix)
    if unpacked > 32 * 2**20:
        check(unpacked // max(packed, 1), MAX_PACKING, name, "times its size when unpacked", fix)
