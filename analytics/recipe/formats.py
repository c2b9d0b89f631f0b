"""Known log formats: the columns that identify each, and what they mean."""

from dataclasses import dataclass, replace

from analytics.recipe.rules import Condition, DerivedField, OutcomeRule


@dataclass(frozen=True)
class Format:
    """A preset recipe.

    Each role lists choices, best first: the first whose columns are filled is taken, and " + "
    joins columns. A role that is not listed is proposed as for any log; an empty list means none.
    `outcomes` pairs outcome columns with rules, of which the first that applies is taken.
    `parents` start the names of columns that tell equally named levels apart, `details` refine the
    action in the proposed variables, and `copies` is a column under whose values rows repeat.
    Lower-case columns such as "main problem" are made in `analytics.logs.standards`.
    """

    name: str
    signature: tuple[str, ...]
    roles: dict[str, list[str]]
    fields: tuple[DerivedField, ...] = ()
    outcomes: tuple[tuple[str, OutcomeRule], ...] = ()
    parents: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    copies: str = ""
    level_urls: str = ""  # a column of levels whose URLs are always shortened
    ids_optional: bool = False  # a student column is taken only if every row has an id
    carries_level: bool = False  # an event that names no level belongs to the one in play
    retries_within: bool = False  # one value of the attempt column may hold several attempts
    verdicts_in_actions: bool = False  # actions such as "passed" repeat the outcome


MOODLE_COLUMNS = (
    *("Time", "User full name", "Affected user", "Event context", "Component", "Event name"),
    *("Description", "Origin", "IP address"),
)
_DATASHOP_GROUPS = ["Class", "Condition Name", "Condition", "School"]
_FIRST_TRY = Condition(column=("Attempt At Step",), one_of=("1",))
_ON_A_STEP = Condition(column=("Step Name",), none_of=("",))
_NO_STEP_WRONG = OutcomeRule(failure=("HINT",), ignore=("STUDY",), take="all")
_MAIN_PROBLEM = Condition(column=("original",), none_of=("0",))
_NOT_ONE_TEST = Condition(column=("EventType",), none_of=("Run.Test", "Debug.Test"))
_STEPS = Format(
    "DataShop",
    ("Anon Student Id", "Problem Name", "Step Name", "First Transaction Time"),
    {
        "student": ["Anon Student Id"],
        "level": ["Problem Name"],
        "attempt": ["Problem View"],
        "action": ["Step Name"],
        "time": ["First Transaction Time"],
        "order": ["Row"],
        "outcome": ["First Attempt", "Correct First Attempt"],
        "group": _DATASHOP_GROUPS,
    },
    outcomes=(
        ("First Attempt", OutcomeRule(failure=("hint",), ignore=("study", "unknown"), take="all")),
        ("Correct First Attempt", OutcomeRule(take="all")),
    ),
    parents=("Problem Hierarchy",),
)
_GAME_DATA = Format(
    "Open Game Data",
    ("session_id", "event_name", "event_data"),
    {
        "student": ["player_id", "user_id", "player or session", "session_id"],
        "attempt": [],
        "action": ["event_name", "event_id"],
        "time": ["timestamp", "authoritative_timestamp", "game_time"],
        "order": ["session_sequence_index", "index", "event_sequence_index"],
        "event_id": [],
    },
    details=("event_data.event_custom",),
    ids_optional=True,
)

FORMATS = (
    Format(
        "DataShop",
        ("Anon Student Id", "Problem Name", "Time"),
        {
            "student": ["Anon Student Id"],
            "level": ["Problem Name"],
            "attempt": ["Problem View"],
            "action": ["Selection + Action", "Action", "Selection", "Step Name"],
            "time": ["Time"],
            "order": ["Row"],
            "outcome": ["Outcome"],
            "group": _DATASHOP_GROUPS,
            "event_id": ["Transaction Id"],
        },
        outcomes=(
            ("Outcome", _NO_STEP_WRONG.replace(when=(_FIRST_TRY,))),
            ("Outcome", _NO_STEP_WRONG.replace(when=(_ON_A_STEP,))),
            ("Outcome", OutcomeRule(ignore=("HINT", "STUDY"))),
        ),
        parents=("Level (", "Level("),
        details=("Input",),
        copies="Sample Name",
    ),
    _STEPS,
    _GAME_DATA,
    replace(_GAME_DATA, signature=("game_id", "session_id", "event_id", "event_data")),
    Format(
        "xAPI",
        ("verb.id", "object.id"),
        {
            "student": ["actor"],
            "level": ["activity"],
            "attempt": ["context.registration"],
            "action": ["verb"],
            "time": ["timestamp", "stored"],
            "order": [],
            "outcome": ["success"],
            "group": ["context.team.name"],
            "event_id": ["id"],
        },
        details=("result.response", "part"),
        level_urls="activity",
        carries_level=True,
        retries_within=True,
        verdicts_in_actions=True,
    ),
    Format(
        "XES",
        ("case:concept:name", "concept:name"),
        {"student": ["case:concept:name"], "action": ["concept:name"], "time": ["time:timestamp"]},
    ),
    Format(
        "Moodle",
        ("Event context", "Component", "Event name", "Description"),
        {
            "student": ["user id", "User full name"],
            "level": ["Event context"],
            "attempt": [],
            "action": ["Event name"],
            "time": ["Time"],
            "outcome": [],
            "group": [],
        },
        fields=(
            DerivedField(
                name="user id", column=("Description",), pattern=r"user with (?:the )?id '?(\d+)"
            ),
        ),
    ),
    Format(
        "ProgSnap2",
        ("SubjectID", "EventType", "EventID"),
        {
            "student": ["SubjectID"],
            "level": ["ProblemID", "AssignmentID"],
            "attempt": ["Attempt"],
            "action": ["EventType"],
            "time": ["ServerTimestamp", "ClientTimestamp"],
            "order": ["Order"],
            "outcome": ["Score"],
            "group": ["CourseSectionID", "ExperimentalCondition"],
        },
        outcomes=(
            ("Score", OutcomeRule(at_least=1, when=(_NOT_ONE_TEST,))),
            ("Score", OutcomeRule(at_least=1, take="all")),
        ),
        parents=("AssignmentID",),
        details=("CompileMessageType", "EditType"),
    ),
    Format(
        "ASSISTments",
        ("user_id", "problem_id", "order_id", "correct"),
        {
            "student": ["user_id"],
            "level": ["main problem", "problem_id"],
            "attempt": ["main order", "order_id"],
            "action": ["step", "first_action"],
            "time": ["start_time"],
            "order": ["order_id"],
            "outcome": ["correct"],
            "group": ["student_class_id", "teacher_id"],
            "event_id": ["order_id"],
        },
        outcomes=(
            ("correct", OutcomeRule(at_least=1, when=(_MAIN_PROBLEM,))),
            ("correct", OutcomeRule(at_least=1)),
        ),
    ),
)
