"""Bayesian evidence tracing: each tagged response moves the odds of High, Medium and Low."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.errors import InputError
from analytics.logs.files import Source
from analytics.skills.groups import Groups, find_groups
from analytics.skills.reading import key
from analytics.skills.responses import Responses, joined, read_responses
from analytics.skills.states import MARGIN, check_scores, normalised, score_table
from analytics.skills.tags import Rubric
from analytics.tasks import Progress
from analytics.wording import count, listing


class Tracer:
    """One game, traced a response at a time. It keeps counts, so it cannot underflow or drift.

    Parameters
    ----------
    tags : the skills that each response shows, and at what level; a path or a DataFrame.
    probabilities : the chance of each level of response in each state; by default 0.4 for its own.
    repeats : whether a repeated response counts again.

    Examples
    --------
    >>> import analytics as pl
    >>> import pandas as pd
    >>> live = pl.Tracer(pd.DataFrame({"response": ["ask"], "tags": ["Teamwork.3"]}))
    >>> round(live.observe("ask")["Teamwork"]["high"], 2)
    0.4
    """

    def __init__(
        self, tags: Source, probabilities: Source | None = None, repeats: bool = True
    ) -> None:
        self._rubric, self._repeats = Rubric.read(tags, probabilities), repeats
        self._counts = np.zeros((len(self._rubric.skills), len(self._rubric.logs)))
        self._seen: set[str] = set()

    def observe(self, response: str, item: str = "") -> dict[str, dict[str, float]]:
        """Take one response and return `margins`. One with no tag changes nothing."""
        item, response = str(item), str(response)
        if self._repeats or key(joined(item, response)) not in self._seen:
            self._seen.add(key(joined(item, response)))
            for skill, row in self._rubric.evidence(item, response):
                self._counts[skill, row] += 1
        return self.margins

    @property
    def margins(self) -> dict[str, dict[str, float]]:
        """For each skill, the probabilities of "high", "medium" and "low"."""
        rows = normalised(self._counts @ self._rubric.logs).tolist()
        named = (dict(zip(MARGIN, row, strict=True)) for row in rows)
        return dict(zip(self._rubric.skills, named, strict=True))


@dataclass(frozen=True, eq=False)
class Tracing:
    """Every game's evidence. Without `repeats`, only a game's first use of a response moves it."""

    responses: Responses
    rubric: Rubric
    repeats: bool = True
    groups: Groups | None = None

    @property
    def skills(self) -> list[str]:
        return self.rubric.skills

    @property
    def games(self) -> pd.DataFrame:
        return self.responses.games

    @cached_property
    def titles(self) -> list[str]:
        """Each game's student, with the game's number if they played several."""
        student, game = self.games["student"], self.games["game"].astype("str")
        return student.mask(student.duplicated(keep=False), student + ", game " + game).tolist()

    @cached_property
    def _tags(self) -> np.ndarray:
        """Rows of (choice, skill, row of the rubric's logs)."""
        choices = self.responses.choices
        found = [
            (choice, *tag)
            for choice, pair in enumerate(zip(choices["item"], choices["response"], strict=True))
            for tag in self.rubric.evidence(*pair)
        ]
        return np.array(found, np.int64).reshape(-1, 3)

    def _by_skill(self, values: np.ndarray) -> sparse.csr_array:
        """Spread one value per tag over choices x skills."""
        shape = (len(self.responses.choices), len(self.skills))
        return sparse.csr_array((values, (self._tags[:, 0], self._tags[:, 1])), shape)

    @cached_property
    def _steps(self) -> list[sparse.csr_array]:
        """For each state, what each choice adds to each skill's log likelihood."""
        return [self._by_skill(logs) for logs in self.rubric.logs[self._tags[:, 2]].T]

    @cached_property
    def _times(self) -> sparse.csr_array:
        """How often each game made each choice."""
        at = (self.responses.game_of, self.responses.choice_of)
        return sparse.csr_array((np.ones(len(at[0])), at))

    @cached_property
    def final(self) -> pd.DataFrame:
        """Per game and skill: last probabilities, mode, EAP, tagged `responses` and `score`."""
        used = self._times if self.repeats else self._times.sign()
        logs = np.stack([(used @ step).toarray() for step in self._steps], axis=-1)
        tagged = (used @ self._by_skill(np.ones(len(self._tags)))).toarray()
        table = score_table(self.games, self.skills, normalised(logs))
        return table.assign(responses=tagged.ravel().astype(int), score=self.scores.ravel())

    @cached_property
    def scores(self) -> np.ndarray:
        """Games x skills: 3, 2 or 1 for each distinct High, Medium or Low response."""
        points = self._by_skill(3.0 - self._tags[:, 2] % 3)
        return (self._times.sign() @ points).toarray().astype(np.int64)

    @cached_property
    def untagged(self) -> pd.DataFrame:
        """The responses that are evidence for no skill, commonest first."""
        choices = self.responses.choices.drop(index=np.unique(self._tags[:, 0]))
        times = choices.groupby("name")["times"].sum().sort_values(ascending=False, kind="stable")
        return times.rename_axis("response").reset_index()

    @cached_property
    def notes(self) -> tuple[str, ...]:
        choices, notes = self.responses.choices, list(self.responses.notes)
        if len(self.untagged):
            notes.append(
                f"No tag for {count(len(self.untagged), 'response')}, given "
                f"{count(self.untagged['times'].sum(), 'time')}: "
                f"{listing(self.untagged['response'])}."
            )
        known = {"", *map(key, choices["item"]), *map(key, choices["name"])}
        known |= set(map(key, map(joined, choices["item"], choices["response"])))
        items = self.rubric.probabilities["item"][::3]
        if unused := [item for item in items if key(item) not in known]:
            notes.append(f"The log has no item {listing(unused)}, so its table was not used.")
        return tuple(notes)

    def find(self, student: str, game: int = 1) -> int:
        """Return a game's position in `games`."""
        at = np.flatnonzero((self.games["student"] == student) & (self.games["game"] == game))
        if not len(at):
            raise InputError(f'There is no game {game} of student "{student}".')
        return int(at[0])

    def course(self, student: str, game: int = 1) -> pd.DataFrame:
        """One game's probabilities for each skill, before (step 0) and after each response."""
        choice = self.responses.choice_of[self.responses.game_of == self.find(student, game)]
        steps = np.stack([step[choice].toarray() for step in self._steps], axis=-1)
        if not self.repeats:
            steps[pd.Series(choice).duplicated().to_numpy()] = 0
        logs = np.concatenate([np.zeros_like(steps[:1]), steps.cumsum(axis=0)])
        names = ["", *self.responses.choices["name"].iloc[choice]]
        who = pd.DataFrame({"step": np.arange(len(logs)), "response": names})
        return score_table(who, self.skills, normalised(logs))

    def similar(self, student: str, game: int = 1, most: int = 5) -> pd.DataFrame:
        """The other games whose skill scores have the highest cosine with this one's."""
        at, lengths = self.find(student, game), np.linalg.norm(self.scores, axis=1)
        with np.errstate(invalid="ignore"):
            cosine = self.scores @ self.scores[at] / (lengths * lengths[at])
        others = self.games.assign(similarity=cosine.round(12)).drop(index=at).dropna()
        return others.nlargest(most, "similarity")

    def by_student(self) -> "Tracing":
        """The same, with rows in the order of the ids that they now hold."""
        rows = self.responses.rows.sort_values("student", kind="stable", ignore_index=True)
        order = np.argsort(self.games["student"].to_numpy(), kind="stable")
        groups = self.groups and replace(self.groups, labels=self.groups.labels[order])
        return replace(self, responses=replace(self.responses, rows=rows), groups=groups)

    def grouped(
        self, k: int | None = None, seed: int = 0, progress: Progress | None = None
    ) -> "Tracing":
        """Return this with the games clustered by their scores, into `k` groups if given."""
        return replace(self, groups=find_groups(self.scores, k, seed, progress))


def trace(
    responses: Responses | Source,
    tags: Source,
    probabilities: Source | None = None,
    *,
    repeats: bool = True,
) -> Tracing:
    """Trace every game of a log, from 1/3 for each state. `.grouped()` then clusters the games.

    Each table is a path or a DataFrame, laid out as docs/skills.md says.

    Parameters
    ----------
    responses : the log, or what `analytics.skills.read_responses` made of it.
    tags : the skills that each response shows, and at what level.
    probabilities : the chance of each level of response in each state; by default 0.4 for its own.
    repeats : whether a response that a game repeats counts again.

    Examples
    --------
    >>> import analytics as pl
    >>> from analytics.samples import sample_file  # simulated data
    >>> log, tags = "dialogue_simulated.csv.gz", "dialogue_tags_simulated.csv"
    >>> final = pl.trace(sample_file(log), sample_file(tags)).final
    >>> {"skill", "high", "medium", "low"} <= set(final)
    True
    """
    if not isinstance(responses, Responses):
        responses = read_responses(responses)
    tracing = Tracing(responses, Rubric.read(tags, probabilities), repeats)
    check_scores(len(tracing.games), len(tracing.skills), "games")
    if not len(tracing._tags):
        raise InputError(
            "No response in the log has a tag. The tag table must name responses as the log "
            f"does: {listing(tracing.untagged['response'], 3)}."
        )
    return tracing
