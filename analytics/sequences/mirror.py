"""Mirrors of teamwork: who did how much and when, who answers whom, and signs of trouble."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analytics.logs.column import run_starts
from analytics.logs.segment import sort_order
from analytics.logs.times import DAY
from analytics.sequences import tickets
from analytics.sequences.activity import Activity
from analytics.sequences.cutting import sessions, types
from analytics.wording import count, listing

WEEK = 7 * DAY
ENOUGH = 20
"""The events per member that the median group needs before there are any signs."""
LARGEST_TEAM = 12
SIGN_COLUMNS = ["group", "student", "sign", "detail"]


@dataclass(frozen=True, eq=False)
class Mirror:
    """A log as it stood at `until` (seconds), or at its end. Later events play no part."""

    activity: Activity
    until: float | None = None
    pause_hours: float = 7.0

    @cached_property
    def events(self) -> pd.DataFrame:
        """The events so far, with their `kind` (tool, else type) and `to_student`, if a response.

        A response follows another member's event on the same resource or, in a log without
        resources, in the same group session.
        """
        activity, events = self.activity, self.activity.events
        student, to = activity.codes("student"), np.full(len(events), -1)
        if activity.dated and "group" in activity.columns:
            on = activity.has("resource")
            key = tickets.places(events) if on else sessions(activity, "group", self.pause_hours)
            order = sort_order([key])
            later = ~run_starts(key[order]) & run_starts(student[order])
            later &= run_starts(events["moment"].to_numpy()[order])
            later &= (events["resource"] != "").to_numpy()[order] | (not on)
            to[order[later]] = np.roll(student[order], 1)[later]
        events = events.assign(
            kind=events["tool"] if activity.has("tool") else types(activity).categorical(),
            to_student=pd.Categorical.from_codes(to, events["student"].cat.categories),
        )
        return events if self.until is None else events[events["time"] <= self.until]

    @cached_property
    def now(self) -> float:
        return float(self.activity.events["time"].max() if self.until is None else self.until)

    @cached_property
    def members(self) -> pd.DataFrame:
        """One row per member of each group, those who have yet to act included."""
        everyone, events = self.activity.events, self.events
        table = everyone.groupby(self._numbers(everyone))[["group", "student", "role"]].first()
        own = events.assign(day=events["time"] // DAY).groupby(self._numbers(events))
        responses = events.dropna(subset="to_student")
        counts = {
            "events": own.size(),
            "active_days": own["day"].nunique(),
            "responses_given": own["to_student"].count(),
            "responses_received": responses.groupby(self._numbers(responses, "to_student")).size(),
        }
        for name, values in counts.items():
            table[name] = values.reindex(table.index, fill_value=0)
        total = table.groupby("group", observed=True)["events"].transform("sum")
        table.insert(4, "share", table["events"] / total.clip(lower=1))
        table["days_silent"] = (self.now - own["time"].max()) // DAY
        unknown = [] if self.activity.dated else ["active_days", "days_silent"]
        unknown += [] if self.activity.has("role") else ["role"]
        return table.drop(columns=unknown)

    def _numbers(self, events: pd.DataFrame, who: str = "student") -> np.ndarray:
        group, student = (events[name].cat.codes.to_numpy(np.int64) for name in ("group", who))
        return group * len(events[who].cat.categories) + student

    def kinds(self, most: int) -> pd.DataFrame:
        """Count the `most` frequent kinds of event for each row of `members`."""
        usual = self.events["kind"].value_counts(sort=False).nlargest(most)
        events = self.events[self.events["kind"].isin(usual.index)]
        table = events.groupby([self._numbers(events), events["kind"].astype(str)]).size()
        return table.unstack(fill_value=0).reindex(self.members.index, fill_value=0)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """One row per group. `balance` is 1 for equal shares and 0 where one member does it all."""
        own = self.members.groupby("group", observed=True)
        table = own.agg(
            members=("student", "size"), events=("events", "sum"), largest_share=("share", "max")
        )
        table["events_per_member"] = table["events"] / table["members"]
        table["balance"] = own["events"].apply(balance)
        table["responses"] = own["responses_given"].sum() / table["events"].clip(lower=1)
        return table.drop(columns=[] if table["responses"].any() else "responses").reset_index()

    def responses(self, group: str) -> pd.DataFrame:
        """How often each member (rows) acted straight after each other member (columns)."""
        events = self.events[self.events["group"] == group]
        members = self.members[self.members["group"] == group].nlargest(LARGEST_TEAM, "events")
        names = sorted(members["student"])
        events = events[events["student"].isin(names) & events["to_student"].isin(names)]
        pairs = pd.crosstab(events["student"].astype(str), events["to_student"].astype(str))
        return pairs.reindex(index=names, columns=names, fill_value=0)

    @cached_property
    def period(self) -> tuple[str, int]:
        """The name and seconds of the shortest period that covers the log in 30 or fewer."""
        span = np.ptp(self.activity.events["time"].to_numpy())
        periods = (("10 minutes", 600), ("hour", 3600), ("day", DAY), ("week", WEEK))
        longest = WEEK * max(4, int(span / WEEK / 60))
        fits = (period for period in periods if span <= 30 * period[1])
        return next(fits, (f"{longest // WEEK} weeks", longest))

    def over_time(
        self, by: str, group: str | None = None, student: str | None = None
    ) -> pd.DataFrame:
        """Count events by period (rows, by their start) and by "student", "kind" or "group"."""
        events, size = self.events, self.period[1]
        start = self.activity.events["time"].min() // min(size, DAY) * min(size, DAY)
        for name, wanted in (("group", group), ("student", student)):
            events = events if wanted is None else events[events[name] == wanted]
        periods = ((events["time"] - start) // size).astype(int)
        table = events.groupby([periods, by], observed=True).size().unstack(fill_value=0)
        table = table.reindex(range(int((self.now - start) // size) + 1), fill_value=0)
        table.columns = table.columns.astype(str)
        return table.set_axis(pd.to_datetime(start + table.index * size, unit="s"))

    @property
    def too_early(self) -> str:
        """Why no signs of trouble can be looked for, or ""."""
        if not self.activity.dated:
            return "Signs of trouble need a log with dates."
        if self.groups["events_per_member"].median() < ENOUGH:
            return (
                f"There is too little activity to look for trouble: under {ENOUGH} events a member."
            )
        return ""

    @cached_property
    def checked(self) -> set[str]:
        """The groups with enough members and activity for signs of trouble to be looked for."""
        if self.too_early:
            return set()
        groups = self.groups
        enough = (groups["members"] > 1) & (groups["events_per_member"] >= ENOUGH / 2)
        return set(groups.loc[enough, "group"])

    @cached_property
    def signs(self) -> pd.DataFrame:
        """Things worth asking a group about. They are rules of thumb, not predictions."""
        groups = self.groups.set_index("group")
        usual, found = groups["events_per_member"].median(), list[tuple[str | None, ...]]()
        if self.too_early:
            return pd.DataFrame(columns=SIGN_COLUMNS, dtype="str")
        for name, group in groups.iterrows():
            if len(groups) > 2 and group["events_per_member"] < usual / 2:
                detail = f"{group['events_per_member']:.0f} events a member; {usual:.0f} is usual"
                found.append((name, None, "Quiet group", detail))
        for name, (waiting, old) in self._unanswered().iterrows():
            if old >= 5 and waiting > old / 3:
                detail = f"{waiting} of {old} tickets had no second person within a week"
                found.append((name, None, "Unanswered tickets", detail))
        for name, members in self.members.groupby("group", observed=True):
            if name in self.checked:
                found += [(name, *sign) for sign in self._member_signs(members)]
        table = pd.DataFrame(found, columns=SIGN_COLUMNS, dtype="str")
        place = table["group"].map({name: i for i, name in enumerate(self.activity.groups)})
        return table.iloc[np.argsort(place, kind="stable")].reset_index(drop=True)

    def _member_signs(self, members: pd.DataFrame) -> list[tuple[str, str, str]]:
        n, found = len(members), []
        team, typical = n <= LARGEST_TEAM, members["events"].median()
        others_active = (members["days_silent"] < 7).mean() >= 0.5
        responding = members["responses_given"].median()
        for m in members.itertuples():
            share = f"{m.share:.0%} of the group's events; an equal share is {1 / n:.0%}"
            if m.events == 0:
                found.append((m.student, "Silent member", "no events yet"))
            elif others_active and m.days_silent >= 7:
                found.append(
                    (m.student, "Silent member", f"none for {count(m.days_silent, 'day')}")
                )
            elif m.events < typical / 3:
                found.append((m.student, "Small share", share))
            if team and n > 2 and m.share > min(2.5 / n, 0.6):
                found.append((m.student, "One member carries the work", share))
            leads = "lead" in getattr(m, "role", "").casefold()
            if leads and responding >= 5 and m.responses_given < responding / 2:
                detail = f"{count(m.responses_given, 'response')}; {responding:.0f} is usual here"
                found.append((m.student, "Leader rarely responds", detail))
        return found

    def _unanswered(self) -> pd.DataFrame:
        """For each group, its tickets that waited a week for a second person, and all that old."""
        events = self.events.assign(place=tickets.places(self.events))
        events = events[events["place"].isin(self.activity.tickets["place"])]
        answered = events["time"].where(events["to_student"].notna())
        each = events.assign(answered=answered).groupby("place")
        each = each.agg(group=("group", "first"), opened=("time", "min"), by=("answered", "min"))
        old = each[each["opened"] <= self.now - WEEK]
        waiting = ~(old["by"] <= old["opened"] + WEEK)
        return waiting.groupby(old["group"], observed=True).agg(["sum", "size"])

    def finding(self, group: str | None = None) -> str:
        """A sentence on one group, or on all."""
        signs = self.signs if group is None else self.signs[self.signs["group"] == group]
        if group is None and len(self.groups) > 1:
            n = len(self.groups)
            if signs.empty:
                return self.too_early or self._no_trouble()
            most = signs["group"].value_counts()
            return (
                f"By rules of thumb, signs of trouble show in {len(most):,} of {n:,} groups, most "
                f"in “{most.index[0]}” ({count(most.iloc[0], 'sign')})."
            )
        row = self.groups.set_index("group").loc[group or self.activity.groups[0]]
        return (
            f"{count(row['members'], 'member')} made {count(row['events'], 'event')}; the most "
            f"active made {row['largest_share']:.0%}, where an equal share is "
            f"{1 / row['members']:.0%}."
        )

    def _no_trouble(self) -> str:
        n, unchecked = len(self.groups), len(self.groups) - len(self.checked)
        if not unchecked:
            return f"By rules of thumb, none of the {n:,} groups is in trouble."
        small = f"{count(unchecked, 'group is', 'groups are')} too small or too quiet to check."
        return f"{small} Rules of thumb show no trouble in any other." if self.checked else small

    def trouble(self, group: str) -> str:
        kinds = self.signs.loc[self.signs["group"] == group, "sign"].str.lower().unique()
        if len(kinds):
            return f"Worth asking about, by rules of thumb: {listing(kinds)}."
        if group in self.checked:
            return "No rule of thumb shows a sign of trouble."
        return self.too_early or "This group is too small or too quiet to check for trouble."

    def learner_finding(self, group: str, student: str) -> str:
        members = self.members[self.members["group"] == group].set_index("student")
        own = members.loc[student]
        told = (
            f"{student} made {count(own['events'], 'event')}, {own['share']:.0%} of the group's; "
            f"an equal share is {1 / len(members):.0%}."
        )
        if members["responses_given"].any():
            told += (
                f" They responded to others {count(own['responses_given'], 'time')} and got "
                f"{count(own['responses_received'], 'response')}."
            )
        return told


def balance(amounts: pd.Series) -> float:
    """One minus the Gini coefficient, scaled so that it can reach 0 in a group of any size."""
    values, n = np.sort(amounts.to_numpy(float)), len(amounts)
    if n < 2 or not values.any():
        return np.nan
    return float(1 - (2 * np.arange(n) - n + 1) @ values / ((n - 1) * values.sum()))
