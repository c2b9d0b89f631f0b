"""What was read and coded, as sentences and tables."""

import numpy as np
import pandas as pd
import streamlit as st

from analytics.coding import Attempts
from analytics.coding.rates import rates
from analytics.logs import Log, Table
from analytics.logs.times import DATED
from analytics.ui import text, widgets
from analytics.wording import count

_SHOWN_ROWS = 100
_SHOWN_COLUMNS = 200


def log_finding(log: Log, attempts: Attempts) -> str:
    kind = f" in the {log.format} format" if log.format else ""
    levels = f" at {count(len(attempts.levels), 'level')}" if log.recipe.roles.level else ""
    sentence = (
        f"Read {count(log.rows, 'row')}{kind}: {count(len(attempts.students), 'student')} made "
        f"{count(len(attempts.table), 'attempt')}{levels}"
    )
    if attempts.has_outcome:
        sentence += f", and solved {(attempts.table['outcome'] == 1).sum():,} of them"
    if len(log.rejected):
        sentence += f". {count(len(log.rejected), 'row was', 'rows were')} rejected"
    return f"{sentence}."


def events_view(log: Log, attempts: Attempts) -> None:
    events = log.events.head(_SHOWN_ROWS)
    time = events["time"]
    if time.between(DATED, 9e9).all():
        time = pd.to_datetime(time, unit="s").dt.strftime("%d %b %Y, %H:%M:%S")
    shown = events[["student", "level"]].assign(
        attempt=attempts.table["attempt"].to_numpy()[events["attempt_id"]],
        action=events["action"],
        time=time,
        outcome=events["outcome"].map({1.0: "solved", 0.0: "not solved"}).astype("str"),
    )
    absent = [r for r in ("level", "action", "time", "outcome") if not getattr(log.recipe.roles, r)]
    shown = shown.drop(columns=absent)
    st.caption("The first events, as Playlens understands them.")
    widgets.table(shown, height=280)


def files_view(files: list[Table]) -> None:
    for table in files[:10]:
        st.caption(text.md(f"{table.name}: {count(len(table), 'row')}, starting with these."))
        head = table.take(np.arange(min(len(table), _SHOWN_ROWS)))
        frame = pd.DataFrame({n: head.column(n).series() for n in head.names[:_SHOWN_COLUMNS]})
        st.dataframe(frame, hide_index=True, height=min(220, 38 + 35 * len(frame)))


def rejected_view(log: Log) -> None:
    if log.rejected.empty:
        st.write("No row was rejected.")
        return
    reasons = log.rejected.value_counts(["file", "reason"]).head(20).items()
    text.lines(f"{file}: {count(n, 'row')}, {reason}." for (file, reason), n in reasons)
    widgets.table(log.rejected, wide=["reason"], height=280)


def shown_rates(values: pd.Series, attempts: Attempts) -> list[str]:
    """Rates as percentages, and the means of numeric variables."""
    return [
        "" if np.isnan(value) else f"mean {value:.3g}" if variable.numeric else _percent(value)
        for variable, value in zip(attempts.variables, values, strict=True)
    ]


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def rates_view(attempts: Attempts, height: int = 400) -> None:
    """Variables x levels."""
    table = rates(attempts).iloc[:2000, :_SHOWN_COLUMNS]
    binary = np.array([not variable.numeric for variable in attempts.variables[:2000]], bool)
    table.loc[binary] *= 100
    config = {
        str(i): st.column_config.NumberColumn(level, format="%.0f%%" if binary.all() else "%.3g")
        for i, level in enumerate(table.columns)
    }
    shown = table.set_axis(list(config), axis=1).rename_axis("Variable")
    st.dataframe(shown, column_config=config, height=min(height, 38 + 35 * len(shown)))
    st.caption("The percentage of each level's attempts, or a numeric variable's mean.")
