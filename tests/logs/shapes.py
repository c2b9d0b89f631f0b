"""One simulated game, written in many shapes, and whether the reader finds the game again.

A seed draws the game (students, levels, retries, timing) and, apart from it, the way it is logged:
language, ids, columns, clocks, row order, nesting and files.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.errors import InputError
from analytics.logs import Question, read_log

PARTS = "student level attempt action time outcome class session age score tool x world"
HEADERS = {
    "English": "student_id level attempt action timestamp success class session_id age score "
    "tool x world",
    "other English": "userName puzzle try eventType ts won group sid2 years points item posX "
    "chapter",
    "odd English": "gamer board go doing at verdict room visit yrs tally gadget left region",
    "German": "Schüler Aufgabe Versuch Aktion Zeit Ergebnis Klasse Sitzung Alter Punkte "
    "Werkzeug x Welt",
    "Spanish": "id_alumno nivel intento acción fecha resultado clase sesión edad puntos útil x "
    "mundo",
    "Finnish": "oppilas taso yritys toiminto aika tulos luokka istunto ikä pisteet väline x "
    "maailma",
    "Swahili": "mwanafunzi kiwango jaribio kitendo wakati matokeo darasa kikao umri alama zana x "
    "eneo",
    "none": "",
}
EVENTS = {  # start, win, loss, submit, the words of a result, and the moves
    "English": "level_start level_complete level_fail submit passed failed move hint undo "
    "rotate zoom",
    "camel": "StartPuzzle PuzzleSolved PuzzleFailed Check correct wrong Drag Drop Help Reset Peek",
    "German": "Levelstart gewonnen verloren prüfen richtig falsch ziehen Hilfe zurück drehen legen",
    "Finnish": "aloitus voitto tappio tarkista oikein väärin siirto vihje kumoa kierto katso",
    "codes": "EV_A EV_K EV_M EV_Q G R EV_B EV_C EV_D EV_E EV_F",
}
PLACES = "forest cave lake desert tower bridge harbor mine temple garden volcano glacier"
SYLLABLES = "an be ca di el fa gu hi jo ka li mo na or pe ri sa tu"
CONTAINERS = (
    *("csv", "csv", "csv", "JSON cells", "Python cells", "nested JSON", "keys and values"),
    *("two tables", "three tables", "a file each", "attempt rows", "sequences", "wide"),
)


@dataclass(frozen=True)
class Shape:
    """`truth` lists, for each student, their attempts' outcomes on each level."""

    files: list[Path]
    truth: list[list[tuple[float, ...]]]
    levels: int
    about: dict[str, object]


def outcomes_by_student(attempts: pd.DataFrame) -> list[list[tuple[float, ...]]]:
    """What a table of attempts says, whatever it calls its students and levels."""
    tries = attempts.fillna({"outcome": -1}).groupby(["student", "level"], observed=True)["outcome"]
    return sorted(sorted(own) for _, own in tries.agg(tuple).groupby("student", observed=True))


def play(rng: np.random.Generator) -> pd.DataFrame:
    """Return a row for each event, with its kind: "start", "end" or a move's number."""
    students, levels = int(rng.integers(12, 60)), int(rng.integers(4, 13))
    together, free = rng.random() < 0.6, rng.random() < 0.25
    skill, gives_up, leaves = rng.uniform(0.45, 0.8), rng.uniform(0, 0.25), rng.uniform(0, 0.1)
    habits = rng.dirichlet(np.full(5, 2.0), 3)
    rows, attempt_id = [], 0
    for student in range(students):
        clock = student // 20 * 86_400 + rng.uniform(0, 120) if together else rng.uniform(0, 3e6)
        session, score = 0, 0
        for nth, level in enumerate(rng.permutation(levels) if free else range(levels)):
            if nth and rng.random() < leaves:
                break
            if nth and rng.random() < 0.15:
                session, clock = session + 1, clock + 7 * 86_400
            for attempt in range(1, 7):
                won, attempt_id = rng.random() < skill, attempt_id + 1
                moves = rng.choice(5, rng.integers(2, 9), p=habits[student % 3])
                for kind in ("start", *map(str, moves), "end"):
                    clock += 1 + rng.exponential(6)
                    score += 10 * (kind == "end" and won)
                    rows.append(
                        (student, level, attempt, attempt_id, kind, clock, won, session, score)
                    )
                if won or rng.random() < gives_up:
                    break
    names = "student level attempt attempt_id kind clock won session score"
    return pd.DataFrame(rows, columns=names.split())


class Writer:
    """Draws one way to log a game."""

    def __init__(self, seed: int, folder: Path) -> None:
        self.rng, self.folder, self.about = np.random.default_rng(seed), folder, {}
        self.game = play(self.rng)
        self.container = self.pick("container", *CONTAINERS)
        self.language = self.pick("headers", *HEADERS)
        self.words = EVENTS[self.pick("events", *EVENTS)].split()

    def pick(self, what: str, *options: str) -> str:
        self.about[what] = options[self.rng.integers(len(options))]
        return self.about[what]

    def codes(self, n: int, length: int) -> list[str]:
        return ["".join(self.rng.choice(list("0123456789abcdef"), length)) for _ in range(n)]

    def students(self) -> np.ndarray:
        n, syllables = self.game["student"].max() + 1, SYLLABLES.split()
        names = [
            f"{syllables[i % 18]}{syllables[i // 18]}{syllables[i * 7 % 18]}" for i in range(n)
        ]
        ids = {
            "numbers": self.rng.permutation(n) + 1,
            "long numbers": self.rng.choice(900_000, n, replace=False) + 100_000,
            "codes": self.codes(n, 12),
            "numbered": [f"P{i + 1:03}" for i in range(n)],
            "names": [name.title() for name in names],
            "addresses": [f"{name}@example.org" for name in names],
        }
        return np.array(ids[self.pick("ids", *ids)])[self.game["student"]]

    def levels(self) -> dict[str, np.ndarray]:
        level, places = self.game["level"].to_numpy(), PLACES.split()
        names = {
            "numbers": range(1, 13),
            "places": places,
            "numbered": [f"Level {i}" for i in range(1, 13)],
            "dashes": [f"{i // 4 + 1}-{i % 4 + 1}" for i in range(12)],
            "addresses": [f"https://game.example/maps/{place}" for place in places],
            "within worlds": [i % 3 + 1 for i in range(12)],
        }
        way = self.pick("levels", *names)
        columns = {"level": np.array(names[way])[level]}
        if way == "within worlds" or self.rng.random() < 0.15:
            columns["world"] = np.array(["Reef", "Dune", "Peak", "Moon"])[level // 3]
        return columns

    def clock(self) -> pd.Series | None:
        seconds = self.game["clock"] + 1_710_406_800
        stamps = pd.to_datetime(seconds, unit="s")
        layouts = {"ISO": "%Y-%m-%dT%H:%M:%S.%fZ", "day first": "%d.%m.%Y %H:%M:%S"}
        layouts |= {"American": "%b %d, %Y %I:%M:%S %p", "minutes": "%Y-%m-%d %H:%M"}
        way = self.pick("clock", *layouts, "ISO", "epoch", "milliseconds", "elapsed", "none")
        if way in layouts:
            return stamps.dt.strftime(layouts[way])
        if way == "elapsed":
            return (seconds - seconds.groupby(self.game["student"]).transform("min")).round(2)
        return None if way == "none" else (seconds * (1 if way == "epoch" else 1000)).astype(int)

    def results(self) -> pd.Series:
        spellings = {"digits": (1, 0), "booleans": ("true", "false"), "words": self.words[4:6]}
        won, lost = spellings[self.pick("results", *spellings)]
        return self.game["won"].map({True: str(won), False: str(lost)})

    def extras(self) -> dict[str, np.ndarray]:
        game, rng, n = self.game, self.rng, self.game["student"].max() + 1
        sessions = game.groupby(["student", "session"]).ngroup()
        columns = {
            "class": np.array(["4A", "4B", "5A"])[game["student"] // 20],
            "session": np.array(self.codes(sessions.max() + 1, 10))[sessions],
            "age": rng.integers(8, 13, n)[game["student"]],
            "score": game["score"],
            "tool": rng.choice(["saw", "rope", "lever", "ramp"], len(game)),
            "x": rng.integers(0, 800, len(game)),
        }
        return {name: values for name, values in columns.items() if rng.random() < 0.4}

    def events(self) -> pd.DataFrame:
        """Return the log, indexed as the game is, under the names in `PARTS`."""
        game, (start, win, loss, submit, _, _, *moves) = self.game, self.words
        ends = game["kind"] == "end"
        action = game["kind"].map(
            {"start": start, "end": submit} | dict(zip("01234", moves, strict=True))
        )
        log = pd.DataFrame({"student": self.students(), **self.levels(), **self.extras()})
        if (clock := self.clock()) is not None:
            log["time"] = clock
        in_rows = (
            self.container in ("attempt rows", "sequences", "wide") or "tables" in self.container
        )
        told = self.pick(
            "outcome",
            *(
                ["every row"]
                if in_rows
                else ["event", "event", "last row", "last row", "every row"]
            ),
        )
        if told == "event":
            action = action.mask(ends, game["won"].map({True: win, False: loss}))
        else:
            log["outcome"] = self.results().where(ends | (told == "every row"), "")
        log["action"] = action
        # Random ids on whole attempts need a clock, or nothing says which attempt came first.
        unordered = self.container == "attempt rows" and self.about["clock"] == "none"
        numbered = self.pick(
            "attempts", "counter", "counter" if unordered else "id", "none", "none"
        )
        if numbered != "none":
            ids = np.array(self.codes(game["attempt_id"].max() + 1, 8))[game["attempt_id"]]
            log["attempt"] = game["attempt"] if numbered == "counter" else ids
        starts = self.pick("starts", "yes", "no") == "yes"
        return log if starts else log[game["kind"] != "start"]

    def in_order(self, log: pd.DataFrame) -> pd.DataFrame:
        exact = self.about["clock"] not in ("minutes", "none")
        way = self.pick(
            "rows", "by student", "by time", *(["newest first", "shuffled"] if exact else [])
        )
        if way == "shuffled":
            return log.sample(frac=1, random_state=0)
        by_time = log.loc[self.game["clock"][log.index].sort_values().index]
        return log if way == "by student" else by_time[:: 1 if way == "by time" else -1]

    def named(self, log: pd.DataFrame) -> pd.DataFrame:
        log = log[self.rng.permutation(log.columns)]
        if self.language == "none":
            return log.set_axis([f"c{i + 1}" for i in range(log.shape[1])], axis=1)
        return log.rename(columns=self.header)

    def header(self, part: str) -> str:
        return dict(zip(PARTS.split(), HEADERS[self.language].split(), strict=False)).get(
            part, part
        )

    def save(self, log: pd.DataFrame, name: str = "log") -> Path:
        separator = self.about.get("separator") or self.pick("separator", ",", ",", ";", "\t")
        log.to_csv(path := self.folder / f"{name}.csv", index=False, sep=separator)
        return path

    def files(self) -> list[Path]:
        log = self.events()
        if self.container in ("attempt rows", "sequences", "wide"):
            return [self.of_attempts(log)]
        log = self.in_order(log)
        if "tables" in self.container:
            return self.tables(log)
        if self.container == "a file each":
            named = self.named(log.drop(columns="student"))
            return [self.save(own, str(who)) for who, own in named.groupby(log["student"])]
        if self.container == "csv":
            return [self.save(self.named(log))]
        return [self.nested(log)]

    def nested(self, log: pd.DataFrame) -> Path:
        named = self.named(log)
        parts = ("level", "world", "attempt", "outcome", "tool", "x", "score")
        inner = [n for n in named if any(named[n].equals(log[p]) for p in parts if p in log)]
        records = [
            {k: v for k, v in row.items() if v != ""} for row in named[inner].to_dict("records")
        ]
        outer = named.drop(columns=inner)
        if "cells" in self.container:
            spell = json.dumps if self.container == "JSON cells" else repr
            return self.save(outer.assign(data=list(map(spell, records))))
        if self.container == "keys and values":
            records = [[{"key": k, "value": v} for k, v in row.items()] for row in records]
        lines = (
            row | {"data": own} for row, own in zip(outer.to_dict("records"), records, strict=True)
        )
        (path := self.folder / "log.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return path

    def tables(self, log: pd.DataFrame) -> list[Path]:
        """Events that refer to attempts, which may in turn refer to students."""
        log = log.assign(attempt=self.game["attempt_id"])
        of_attempt = [
            n
            for n in ("student", "level", "world", "outcome", "class", "age", "session")
            if n in log
        ]
        attempts = log.drop_duplicates("attempt")[["attempt", *of_attempt]].rename(
            columns={"attempt": "id"}
        )
        tables = {"events": log.drop(columns=of_attempt).assign(id=np.arange(len(log)) + 1)}
        if self.container == "three tables":
            of_student = [name for name in ("class", "age") if name in log]
            students = attempts.drop_duplicates("student")[["student", *of_student]]
            number = dict(
                zip(students["student"], self.rng.permutation(len(students)) + 1, strict=True)
            )
            tables["people"] = students.assign(id=students["student"].map(number)).rename(
                columns={"student": "alias"}
            )
            attempts = attempts.drop(columns=of_student).assign(
                student=attempts["student"].map(number)
            )
        tables["plays"] = attempts
        return [self.save(self.named(table), name) for name, table in tables.items()]

    def of_attempts(self, log: pd.DataFrame) -> Path:
        attempt = self.game["attempt_id"][log.index]
        rows = log[~attempt.duplicated(keep="last")].drop(columns="action")
        if self.container == "sequences":
            joiner = self.pick("joiner", " ", ",", ">", "|")
            return self.save(
                self.named(
                    self.in_order(
                        rows.assign(action=log["action"].groupby(attempt).transform(joiner.join))
                    )
                )
            )
        rows["x"] = log["action"].groupby(attempt).transform("size")
        if self.container == "attempt rows":
            return self.save(self.named(self.in_order(rows)))
        self.game = self.game[self.game["attempt"] == 1]
        first = rows.loc[rows.index.intersection(self.game.index)].assign(
            level=self.game["level"] + 1
        )
        wide = first.pivot(index="student", columns="level", values=["outcome", "x"])
        wide.columns = [f"{self.header(part)}_{level}" for part, level in wide.columns]
        return self.save(wide.rename_axis(self.header("student")).reset_index())


def shape(seed: int, folder: Path) -> Shape:
    writer = Writer(seed, folder)
    files = writer.files()
    attempts = writer.game.drop_duplicates("attempt_id").assign(
        outcome=lambda game: game["won"] * 1.0
    )
    return Shape(files, outcomes_by_student(attempts), attempts["level"].nunique(), writer.about)


def judged(written: Shape, recipe=None, questions: int = 3) -> str:
    """Return "right", "asks" (and some answers are right), "asks in vain", "refused" or "wrong"."""
    try:
        log = read_log(written.files, recipe)
    except Question as question:
        answers = (judged(written, c.recipe, questions - 1) for c in question.choices if questions)
        return "asks" if any(answer in ("right", "asks") for answer in answers) else "asks in vain"
    except InputError:
        return "refused"
    attempts = log.events.drop_duplicates("attempt_id").assign(outcome=log.outcomes)
    same = outcomes_by_student(attempts) == written.truth
    return "right" if same and attempts["level"].nunique() == written.levels else "wrong"
