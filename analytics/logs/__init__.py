"""Files to events: reading, extracting fields, proposing roles, dividing attempts."""

from analytics.logs.files import read_table, read_tables
from analytics.logs.log import Log, read_log
from analytics.logs.roles import Proposal
from analytics.logs.table import Table, find_column
from analytics.logs.times import AmbiguousDates, parse_times
from analytics.logs.values import parse_numbers, parse_outcomes

__all__ = [
    "AmbiguousDates",
    "Log",
    "Proposal",
    "Table",
    "find_column",
    "parse_numbers",
    "parse_outcomes",
    "parse_times",
    "read_log",
    "read_table",
    "read_tables",
]
