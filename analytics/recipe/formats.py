"""Known log formats: the columns that identify each, and what they mean."""

from dataclasses import dataclass, field

from analytics.recipe.model import Dates
from analytics.recipe.rules import DerivedField, OutcomeRule


@dataclass(frozen=True)
class Format:
    """A preset recipe.

    Each role lists choices, best first: the first whose columns are filled is taken, and " + "
    joins columns. A role that is not listed is proposed as for any log; an empty list means none.
    `parents` start the names of columns that tell equally named levels apart, `details` refine the
    action in the proposed variables, and `copies` is a column under whose values rows repeat.
    """

    name: str
    signature: tuple[str, ...]
    roles: dict[str, list[str]]
    fields: tuple[DerivedField, ...] = ()
    outcomes: dict[str, OutcomeRule] = field(default_factory=dict)
    dates: Dates | None = None
    parents: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    copies: str = ""


_ACTOR_IDS = ("actor.mbox", "actor.mbox_sha1sum", "actor.openid", "actor.account.name")
_LAST_PART = r"([^/#]+)/?$"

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
            "group": ["Class", "Condition Name", "School"],
            "event_id": ["Transaction Id"],
        },
        outcomes={"Outcome": OutcomeRule(ignore=("HINT", "STUDY"))},
        parents=("Level (", "Level("),
        details=("Input",),
        copies="Sample Name",
    ),
    Format(
        "Open Game Data",
        ("session_id", "event_name", "event_data"),
        {
            "student": ["user_id", "session_id"],
            "attempt": [],
            "action": ["event_name"],
            "time": ["timestamp"],
            "order": ["index", "event_sequence_index"],
        },
        details=("event_data.event_custom",),
    ),
    Format(
        "xAPI",
        ("verb.id", "object.id"),
        {
            "student": [*_ACTOR_IDS, "actor", "actor.name"],
            "level": ["context.contextActivities.parent.0.id", "activity", "object.id"],
            "attempt": ["context.registration"],
            "action": ["verb"],
            "time": ["timestamp", "stored"],
            "order": [],
            "outcome": ["result.success"],
            "group": ["context.team.name"],
            "event_id": ["id"],
        },
        fields=(
            DerivedField(name="actor", column=(*_ACTOR_IDS, "actor.name")),
            DerivedField(name="verb", column=("verb.id",), pattern=_LAST_PART),
            DerivedField(name="activity", column=("object.id",), pattern=_LAST_PART),
        ),
        details=("result.response",),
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
        dates="day-first",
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
        outcomes={"Score": OutcomeRule(at_least=1)},
        parents=("AssignmentID",),
        details=("CompileMessageType", "EditType"),
    ),
    Format(
        "ASSISTments",
        ("user_id", "problem_id", "order_id", "correct"),
        {
            "student": ["user_id"],
            "level": ["problem_id"],
            "attempt": ["order_id"],
            "action": ["first_action"],
            "time": ["start_time"],
            "order": ["order_id"],
            "outcome": ["correct"],
            "group": ["student_class_id", "teacher_id"],
            "event_id": ["order_id"],
        },
        outcomes={"correct": OutcomeRule(at_least=1)},
    ),
)
