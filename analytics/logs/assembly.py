"""One table from many: the log, laid out as rows of events, with its side tables joined to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache, partial
from pathlib import Path

from analytics.errors import InputError
from analytics.logs import layouts
from analytics.logs.conditions import with_fields
from analytics.logs.files import read_table
from analytics.logs.joins import join_side, kept_columns, proposed_event_file
from analytics.logs.links import Link, find_links
from analytics.logs.notes import Report
from analytics.logs.profile import Profiles
from analytics.logs.proposing.doubts import close
from analytics.logs.proposing.hints import LOOSE, name_points
from analytics.logs.questions import Choice, Doubt
from analytics.logs.roles import Proposer
from analytics.logs.stacking import file_names
from analytics.logs.standards import known_format, prepared
from analytics.logs.table import FILE, Table
from analytics.recipe import EventFile, Recipe, SideTable
from analytics.recipe.formats import Format
from analytics.wording import listing

_MOST_MAINS = 5  # the log is among the few largest tables


class _Absent(InputError):
    """A file that the recipe names was not passed."""


@dataclass
class Assembly:
    """`table` grows as side tables join `main`, and `recipe` as what is done is written down.

    `left` holds the tables that have no place yet. `kept` maps the title of each column to store
    with the students to its name in `table`. `added` are the columns of side tables that the
    recipe did not know.
    """

    recipe: Recipe
    left: list[Table]
    folders: Sequence[Path]
    report: Report = field(default_factory=Report)
    doubts: list[Doubt] = field(default_factory=list)
    sides: list[tuple[SideTable, Table]] = field(default_factory=list)
    events: list[tuple[EventFile, Table]] = field(default_factory=list)
    kept: dict[str, str] = field(default_factory=dict)
    added: set[str] = field(default_factory=set)
    main: Table = field(init=False)
    table: Table = field(init=False)
    own: list[str] = field(init=False)
    format: Format | None = field(init=False)

    def __post_init__(self) -> None:
        self.left = list(self.left)
        self.left.remove(chosen := main_table(self.left, self.recipe))
        self.main, self.format = prepared(chosen, self.recipe.level_parts)
        self._add_format_fields()
        if self.format is None:
            self._propose_layout()
        self.table = with_fields(
            layouts.laid_out(self.main, self.recipe.layout), self.recipe.fields
        )
        self.own = self.table.names
        named = FILE in {name for _, names in self.recipe.roles for name in names or ()}
        named = named or any(FILE in derived.column for derived in self.recipe.fields)
        if (named or (self.table.files and not self.format)) and not self.table.has([FILE]):
            self.table = self.table.adding({FILE: partial(file_names, self.table)})

    def _add_format_fields(self) -> None:
        taken = {derived.name for derived in self.recipe.fields}
        extra = [f for f in self.format.fields if f.name not in taken] if self.format else []
        extra = [f for f in extra if not self.main.has([f.name])]
        self.recipe = self.recipe.replace(fields=(*extra, *self.recipe.fields))

    def _propose_layout(self) -> None:
        recipe, table = self.recipe, self.main
        level_open, action_open = (
            own is None or not table.has(own) for own in (recipe.roles.level, recipe.roles.action)
        )
        if recipe.layout != Recipe().layout or not (level_open or action_open):
            return
        found = layouts.find_layout(table)
        if found is None or not (action_open if found.layout.split else level_open):
            return
        used = [name for rule in recipe.variables or () for name in rule.columns]
        if table.has(used) and not layouts.laid_out(table, found.layout).has(used):
            return
        self.recipe = recipe.replace(layout=found.layout)
        self.report.notes.append(layouts.described(found.layout))
        if found.doubtful:
            self.doubts.append(layouts.doubt(found.layout, recipe, self.recipe))

    def join_sides(self) -> None:
        """Join the recipe's side tables, then those that the joined table refers to."""
        for file in self.recipe.event_files:
            columns = (*file.student, *file.level, *file.time, *file.action)
            self.events.append((file, self._claim(file.file, columns)))
        for rule in self.recipe.side_tables:
            try:
                self._join(rule, self._claim(rule.file, (*rule.key, *rule.keep)))
            except _Absent:
                # A table that is left over may be the one that was meant, with a misspelt column.
                if self.left and rule.keep:
                    raise
                self._need_roles_without(rule)
                self.report.notes.append(
                    f"{rule.file or 'A side table'} was not passed, so it is not used."
                )
        profiles, described = {table: Profiles(table) for table in self.left}, self.table.names
        while self.left:
            log = Profiles(self.table)
            links = {table: find_links(log, profiles[table]) for table in self.left}
            table = max(self.left, key=lambda t: links[t][0].points if links[t] else 0)
            if not links[table]:
                break
            self.left.remove(table)
            self._join_proposed(table, links[table])
        self.added = set(self.table.names) - set(described)
        late = [derived for derived in self.recipe.fields if derived.name not in self.own]
        self.table = with_fields(self.table, late)

    def _need_roles_without(self, absent: SideTable) -> None:
        """A new cohort may have no test scores yet; only a role makes a side table necessary."""
        for role, names in self.recipe.roles:
            for name in names or ():
                try:
                    self.table.need(name, f"the {role}")
                except InputError as error:
                    other = absent.file or "a side table"
                    raise InputError(f"{error} If it is in {other}, pass that file too.") from None

    def _claim(self, file: str, columns: Sequence[str]) -> Table:
        fits = [table for table in self.left if table.has(columns)]
        if fits:
            self.left.remove(table := max(fits, key=lambda table: _likeness(table.name, file)))
            return table
        # Only a bare name is looked up: a recipe must not be able to read from other folders.
        for path in (folder / Path(file).name for folder in self.folders):
            if path.is_file():
                table = read_table(path).unfolded
                for column in columns:
                    table.need(column, "named in the recipe")
                return table
        raise _Absent(
            f"The recipe needs {file or 'another file'}, with the columns {listing(columns, 10)}. "
            "Pass it together with the log."
        )

    def _join(self, rule: SideTable, side: Table) -> None:
        on = rule.on or Proposer(self.table, self.recipe.roles, self.format).need_student()
        self.table, kept = join_side(self.table, on, rule, side, self.report)
        self.sides.append((rule, side))
        self.kept |= kept

    def _join_proposed(self, side: Table, links: list[Link]) -> None:
        def rule(link: Link) -> SideTable:
            keep = kept_columns(side, link.key)
            return SideTable(file=side.name, key=link.key, on=link.on, keep=keep)

        earlier = tuple(own for own, _ in self.sides)
        choices = []
        for link in close(links):
            key, on = (" and ".join(f'"{name}"' for name in own) for own in (link.key, link.on))
            recipe = self.recipe.replace(side_tables=(*earlier, rule(link)))
            name = f"{'+'.join(link.key)}={'+'.join(link.on)}"
            choices.append(Choice(name, f"Its {key} is the log's {on}", recipe))
        if len(choices) > 1:
            text = f"How do the rows of {side.name} match the log?"
            self.doubts.append(Doubt(f"join{len(earlier) + 1}", text, tuple(choices), by_rows=True))
        self._join(rule(links[0]), side)
        self.report.notes.append(
            f"{side.name} was joined: {choices[0].label[0].lower()}{choices[0].label[1:]}."
        )

    def place_the_rest(self, roles: Proposer) -> None:
        """What is left must be further events of the log's students."""
        for table in self.left:
            if proposed := proposed_event_file(table, roles):
                self.events.append((proposed, table))
            elif any(find_links(Profiles(table), Profiles(side)) for _, side in self.sides):
                self.report.warn(
                    f"{table.name} was not used: it is a second table of events, with no student."
                )
            elif table.optional:
                self.report.notes.append(
                    f"{table.name} shares no students with the log and was not used."
                )
            else:
                raise InputError(
                    f"{table.name} cannot be joined to {self.main.name}: it has other columns, and "
                    "neither one row for each id in the log nor timed events of its students. "
                    "Leave it out.",
                    hint="Or describe it in the recipe, under side_tables or event_files.",
                )
        self.left = []
        self.events = [
            (file, with_fields(table, self.recipe.fields)) for file, table in self.events
        ]
        for derived in self.recipe.fields:
            if not any(t.has([derived.name]) for t in (self.table, *(t for _, t in self.events))):
                self.table.need(derived.column[0], f'for the field "{derived.name}"')


def _likeness(name: str, other: str) -> float:
    return SequenceMatcher(None, name, other).ratio()


def main_table(tables: Sequence[Table], recipe: Recipe) -> Table:
    """Pick the log: it refers to the other tables, has the recipe's columns, or looks the part."""
    if len(tables) == 1:
        return tables[0]
    profiles = cache(Profiles)
    largest = sorted(tables, key=len, reverse=True)[:_MOST_MAINS]
    others = {rule.file for rule in recipe.side_tables} | {rule.file for rule in recipe.event_files}
    # The outcome and the group may be in a side table, so they say nothing here.
    own = recipe.roles.model_dump(exclude={"outcome", "group"}, exclude_none=True)
    given = [name for columns in own.values() for name in columns]
    given += [name for rule in recipe.side_tables for name in rule.on]

    def referred_to(table: Table) -> bool:
        found = (
            (other, find_links(profiles(other), profiles(table)))
            for other in largest
            if other is not table
        )
        return any(links and other.joined(links[0].on).counts.max() > 1 for other, links in found)

    def spares_the_sides(table: Table) -> bool:
        rest = [other for other in tables if other is not table]
        return all(any(t.has((*rule.key, *rule.keep)) for t in rest) for rule in recipe.side_tables)

    def merit(table: Table) -> tuple[int, ...]:
        columns = profiles(table).values()
        timed = any(p.time_kind == "stamp" or name_points("time", p.name) for p in columns)
        judged = any(name_points("outcome", p.name) >= LOOSE or p.spells_results for p in columns)
        return (
            table.name not in others,
            spares_the_sides(table),
            known_format(table) is not None,
            not referred_to(table),
            sum(with_fields(table, recipe.fields).has([name]) for name in given),
            timed and judged,
            timed,
            len(table),
        )

    return max({*largest, *filter(known_format, tables)}, key=lambda t: (merit(t), t.name))
