"""Small team logs, written one event to a line."""

import pandas as pd

from analytics.sequences import read_activity


def team_log(text):
    """Each line has the hour, team, author, tool, action, resource and what it refers to."""
    rows = [[*line.split(maxsplit=6), ""][:7] for line in text.strip().splitlines()]
    columns = ["time", "team", "author", "tool", "action", "resource", "message"]
    table = pd.DataFrame(rows, columns=columns)
    times = pd.Timestamp("2024-03-04") + pd.to_timedelta(table["time"].astype(float), unit="h")
    return read_activity(table.assign(time=times.dt.strftime("%Y-%m-%d %H:%M:%S")))
