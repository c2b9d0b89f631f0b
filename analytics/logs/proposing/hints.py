"""What the names of columns, and the words in their cells, suggest."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from math import ceil

from analytics.logs.profile import Profile, words
from analytics.logs.table import FILE, name_key

OWN, SYNONYM, LOOSE, WEAK = 9.0, 6.5, 4.5, 2.0
"""Points for a name: the role's own word, another word for it, and two looser fits."""
NAMED_OTHERWISE = -3.5
UNNAMED_AMONG_NAMED = -2.0  # where the other headers are understood, this one would be too
FILE_POINTS = {True: 1.0, False: -2.5}  # as the student, and as anything else
_MOST_UNNAMED = 80

PERSON = (
    "student|user|player|learner|pupil|child|kid|participant|subject|actor|person|respondent|stu"
    "|author|member|examinee|schue?ler(in)?|spieler(in)?|(be)?nutzer|teilnehmer|kind|estudiante"
    "|alumn[oa]|usuario|jugador|participante|eleve|etudiant|joueur|utilisateur|apprenant|aluno"
    "|jogador|estudante|studente|alunno|giocatore|utente|leerling|speler|gebruiker|elev|uczen"
    "|gracz|ogrenci|oyuncu|ученик|игрок|студент|学生|玩家|用户|生徒|학생"
)
_LEVEL = "level|lvl|nivel|niveau|livello|fase|stufe|niva|poziom|seviye|уровень|关卡|レベル|레벨"
_TASK = (
    "problem|puzzle|task|stage|mission|challenge|quest|exercise|aufgabe|ratsel|problema|tarea"
    "|ejercicio|exercice|tache|tarefa|exercicio|esercizio|opdracht|opgave|задача|задание|题目|問題"
)
LEVEL = f"{_LEVEL}|{_TASK}|question|item"
WORLD = "world|chapter|island|(level)?pack|unit|module|episode|welt|kapitel|mundo|monde|chapitre"
OCCASION = "occasion|wave|week|timepoint|measurement"
CLASS = "class|classroom|group|klasse|gruppe|clase|grupo|classe|groupe|turma|klas|класс|班级"
_ID = "(id|identifier|identifiant|key|code|codigo|number|nummer|numero|num|no|nr|uuid|guid|hash|#)"
_NAME = "(name|title|label|index|idx|nom|nombre|nome|naam)"
_OF = "(de|del|du|do|da|di|d'|del')?"


def _with(nouns: str, parts: str = f"({_ID}|{_NAME})") -> str:
    """Match "level", "level id" and "id de nivel"."""
    return f"({nouns})s?{parts}?|{parts}{_OF}({nouns})"


_ANONYMOUS = "(anon(ymous|ymi[sz]ed)?)?"
_ACTION = (
    "action|event|aktion|ereignis|accion|evento|evenement|acao|azione|actie|действие|动作|事件"
)
# For each role, patterns for a column's name without case, spacing or accents: the surest first.
_NAMES = {
    "student": (
        f"{_ANONYMOUS}(({PERSON}){_ID}|student)|{_ID}{_OF}({PERSON})",
        f"{_ANONYMOUS}({PERSON})|uid|who",
        f".*({PERSON})(pseudo|full)?({_ID}|name)|{_NAME}{_OF}({PERSON})|[sp]id|st[ud]*id.*|anonid"
        f"|login|nickname|pseudo(nym)?|install(ation)?{_ID}",
        f"(full)?name.?|nom|nombre|nome|naam|e?mail|.*session{_ID}?|device{_ID}|id",
    ),
    "level": (
        _with(_LEVEL),
        _with(_TASK) + f"|(current|cur|game)({_with(f'{_LEVEL}|{_TASK}')})",
        _with(f"question|scenario|job|frage|pregunta|{OCCASION}"),
        _with(
            "item|lesson|scene|map|context|activity|room|board|title|content|stimulus|round|case"
            f"|quiz|game|{WORLD}"
        ),
    ),
    "attempt": (
        f"attempt({_ID}|index|n)?",
        f"(try|versuch|intento|essai|tentati(ve|va|vo)|poging|playthrough)({_ID}|index)?"
        f"|problemview|({_LEVEL}|{_TASK})(attempt|session|run){_ID}?",
        "",
        f"(trial|run|play|episode)({_ID}|index)?",
    ),
    "action": (
        "action(name|type|code)?|event(name|type|code|action)",
        f"({_ACTION})(name|typ|type)?|(tipo|type){_OF}({_ACTION})|verb|(player|user|student)action",
        "(move|interaction|operation|command|behaviou?r)(name|type)?|what|did|act|evt",
        "activity(name|type)?|type|tipo|typ|kind|name",
    ),
    "time": (
        r"(event|client|log)?(timestamp|datetime|time)(utc|ms|s|sec|seconds|\(\w+\))?",
        "ts|t|when|date|(created|logged|occurred)(at|on)?|(uhr)?zeit(stempel|punkt)?|datum|fecha"
        "|hora|heure|horodatage|tijd(stip)?|время|时间|時刻",
        ".*(timestamp|datetime).*|(server|start|game|unix|epoch|elapsed)time.*|elapsed(ms|s)?",
    ),
    "order": (
        f"(event|action|session)?(seq|sequence|order)({_ID}|index)?"
        "|(event|action)(number|num|no|index)",
        f"step({_ID}|index)?|move(number|num|no)",
    ),
    "outcome": (
        "outcome|(is|was)?(correct|success|successful|solved)|correctness",
        "(is|was|has|level|attempt|final)?(outcome|result|success|solved|passed|pass|won|win"
        "|completed?|cleared)|ergebnis|erfolg|richtig|gelost|result(ado|at|aat)|risultato|esito"
        "|correct[oa]|correto|exito|resuelto|reussi(te)?|succes|sucesso|результат|结果|結果",
        "(trophy|medal).*|right|.*(correct|success|solved)",
        "status|score|ok|state|finished|done",
    ),
    "group": (
        _with(CLASS),
        _with("condition|cohort|team|section|treatment|teacher"),
        _with("school"),
    ),
}
SCOPES = (f"cnt|{_with('country|cntry')}", _with("school|site"), _with(f"teacher|{CLASS}"))
"""What student ids may be numbered within, the widest first."""
_MEASURES = re.compile(
    r"\b(score|points?|coins?|stars?|lives|money|xp|count|total|time|duration|elapsed|seconds|ms"
    r"|date|day|month|year|age|sex|gender|grade|[xyz]|pos(ition)?|version|build|browser|platform"
    r"|os|device|language|country|ip|agent|hints?|errors?|moves|clicks|attempts|tries|value"
    r"|difficulty|speed|mode|session|phase|test|block|part|help|used)\b"
)
_PLACEHOLDER = re.compile(r"(c|col|column|v|var|x|f|field|unnamed:?)?\d+|[a-z]")

PERSON_VALUES = rf"^({PERSON}|sim|anon|[spu])[-_ #]?[\w-]*\d|^\S+@\S+\.\w+$"
CODE_VALUES = (
    r"^\d{5,}$|^0\d\d+$|^[\w.:-]*(\d[a-z]|[a-z][-_]?\d\d)[\w.:-]*$"
    r"|^(?-i:[a-zA-Z]*[a-z][A-Z]+[a-z][A-Z][a-zA-Z]*)$"
)
LEVEL_VALUES = rf"(^|[\W_])({LEVEL}|lev|lv|[lq])[-_ #]?\d|^\d\d?-\d\d?$|/levels?/"
WIDER_VALUES = (
    rf"^({WORLD}|{CLASS}|session|sess|school|team|day|v|version|device|ipad|tablet|pc)"
    r"[-_ #]?(\d|[a-z]$)"
)
VERB_VALUES = (
    "start|begin|click|move|drag|drop|select|submit|hint|open|close|view|place|run|edit|reset|undo"
    "|check|press|answer|complete|/verbs/"
)
CLASS_VALUES = rf"^({CLASS})[-_ ]?\w{{1,3}}$|^\d\d?[a-f]$"


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFD", name_key(name))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u0305\u0307-\u036f]", "", letters))


def is_named(name: str, pattern: str) -> bool:
    """Whether a column's name, or the last part of its path, fits a pattern."""
    return any(
        re.fullmatch(pattern, _plain(part)) for part in (name, _own(name).rpartition(".")[2])
    )


def is_world(name: str) -> bool:
    return is_named(name, _with(WORLD))


def _own(name: str) -> str:
    """A name without the side table's that tells it from one of the log's: "id (plays.csv)"."""
    return re.sub(r" \([^()]*\.\w+[^()]*\)$", "", name)


def is_twin(name: str) -> bool:
    return _own(name) != name


def is_placeholder(name: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(name_key(_own(name).rpartition(".")[2])))


@lru_cache(maxsize=50_000)
def name_points(role: str, name: str) -> float:
    """How well a name suits a role. The end of a path counts for less than a whole name."""
    if (own := _own(name)) != name:
        return max(name_points(role, own) - 0.5, 0.0)
    parts = name.split(".")
    for pattern, points in zip(_NAMES[role], (OWN, SYNONYM, LOOSE, WEAK), strict=False):
        if pattern and re.fullmatch(pattern, _plain(name)):
            return points
        ends = [parts[-1], "".join(parts[-2:])] if points > WEAK else []
        if pattern and any(re.fullmatch(pattern, _plain(end)) for end in ends):
            return points - 0.5
    return 0.0


def is_measure(name: str) -> bool:
    return bool(_MEASURES.search(words(_own(name).rpartition(".")[2])))


def worth_trying(names: Iterable[str]) -> list[str]:
    """Of a very wide table, the first columns and those whose names suit a role."""
    names = list(names)
    named = (n for n in names[_MOST_UNNAMED:] if any(name_points(role, n) for role in _NAMES))
    return [*names[:_MOST_UNNAMED], *islice(named, _MOST_UNNAMED)]


def _understood(names: list[str]) -> float:
    """From 0 to 1: whether the headers are in words that are known here."""
    roles = ("student", "level", "action", "time", "outcome")
    return min(
        sum(any(name_points(role, name) >= LOOSE for name in names) for role in roles) / 2, 1.0
    )


class Hints:
    """The points that names earn, given the `names` that a table's author chose."""

    def __init__(self, names: Iterable[str]) -> None:
        names = list(names)
        self._outer = _understood([name for name in names if "." not in name])
        self.understood = _understood(names)

    def points(self, role: str, profile: Profile) -> float:
        name = profile.name
        own = name_points(role, name)
        if own < LOOSE and any(name_points(other, name) >= SYNONYM - 0.5 for other in _NAMES):
            return own + NAMED_OTHERWISE
        if own:
            return own
        if name == FILE:
            return FILE_POINTS[role == "student"]
        understood = self.understood if "." in _own(name) else self._outer
        if is_placeholder(name):
            return UNNAMED_AMONG_NAMED * ceil(understood)
        if is_measure(name):
            return NAMED_OTHERWISE
        return UNNAMED_AMONG_NAMED * understood
