"""What the names of events say: that an attempt starts, ends, is won or is lost."""

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from analytics.logs.column import Column
from analytics.logs.profile import words
from analytics.logs.values import among

if TYPE_CHECKING:
    from analytics.logs.roles import Proposer

UNIT = (
    "(level|lvl|puzzle|problem|task|attempt|item|round|stage|mission|challenge|job|quest|exercise"
    "|nivel|niveau|livello|fase|aufgabe|versuch|runde|intento|essai)"
)
STARTS = (
    "((re)?(begin|start|started)|retry|initiali[sz]ed|attempted|(neu)?start|gestartet|inicio"
    "|iniciar|debut|inizio)"
)
WINS = (
    "(complete|completed|solved|win|won|victory|success|passed|cleared|gewonnen|geschafft|gelost"
    "|completado|superado|ganado|victoria|reussi|gagne|victoire|vitoria|concluido|completato)"
)
SUCCEEDS = "(succeed|succeeded)"
LOSSES = "(fail|failed|failure|lose|lost|defeat|game over|verloren|fallido|derrota|perdu|echec)"
ENDS = "(end|ended|finish|finished|terminated|ende|beendet|fin|fim|fine)"
_MOST_ACTIONS = 2_000


@lru_cache(maxsize=20_000)
def _plain(text: str) -> str:
    return words(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text[-80:])))


def events_named(action: Column, verb: str) -> tuple[str, ...]:
    """List the actions such as "BEGIN.0", "level_start", "StartLevel" and "ws-puzzle_started"."""
    if len(action.values) > _MOST_ACTIONS:
        return ()
    with_unit = rf"(\w+ ){{0,2}}?({UNIT} ?{verb}|{verb} ?(de |du |del )?{UNIT})"
    pattern = re.compile(rf"(?!.*\b(not|sub|un) )({verb}|{with_unit})( \d+| event)?")
    return tuple(text for text in action.used().texts if pattern.fullmatch(_plain(text)))


def names_unit(text: str) -> bool:
    return bool(re.search(UNIT, _plain(text)))


def wins(action: Column) -> tuple[str, ...]:
    """Beside another win, "succeed" marks only part of a level. Beside "passed", so may any."""
    found = events_named(action, WINS) or events_named(action, SUCCEEDS)
    return tuple(filter(names_unit, found)) or found


def endings(action: Column) -> tuple[str, ...]:
    return wins(action) + events_named(action, LOSSES)


def phases(action: Column) -> np.ndarray:
    """Return -1 for the events named as starts, 1 for those named as ends, and otherwise 0."""
    ends = among(action, endings(action) + events_named(action, ENDS))
    return ends.astype(np.int8) - among(action, events_named(action, STARTS))


def outcome_events(roles: "Proposer") -> tuple[str, ...]:
    """List the events that repeat the outcome or a part of it, making its check circular."""
    action = roles.joined("action")
    apart = roles.columns("outcome") != roles.columns("action")
    apart = apart and (roles.format is None or roles.format.verdicts_in_actions)
    whole = endings(action) if apart and events_named(action, LOSSES) else ()
    return whole + (events_named(action, SUCCEEDS) if events_named(action, WINS) else ())
