"""Files to events: reading, extracting fields, proposing roles, dividing attempts."""

from analytics.logs.files import read_all, read_table, read_tables
from analytics.logs.log import Log
from analytics.logs.proposing.proposal import Proposal
from analytics.logs.questions import Choice, Counts, Question
from analytics.logs.reading import read_log
from analytics.logs.story import story
from analytics.logs.table import Table, find_column
from analytics.logs.times import AmbiguousDates, parse_times
from analytics.logs.values import parse_numbers, parse_outcomes

__all__ = [
    "AmbiguousDates",
    "Choice",
    "Counts",
    "Log",
    "Proposal",
    "Question",
    "Table",
    "find_column",
    "parse_numbers",
    "parse_outcomes",
    "parse_times",
    "read_all",
    "read_log",
    "read_table",
    "read_tables",
    "story",
]
