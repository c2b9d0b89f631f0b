"""Detectors as an analysis of a study."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from analytics.contract.analysis import Analysis
from analytics.detectors import findings, report
from analytics.detectors.clips import Clips, read_clips
from analytics.detectors.detection import apply_detectors, detect
from analytics.detectors.models import MODELS
from analytics.detectors.observations import observed_clips
from analytics.detectors.results import Detection, flag_column
from analytics.errors import InputError
from analytics.logs import Table, read_table
from analytics.wording import count, listing

if TYPE_CHECKING:
    from analytics.study.inputs import Inputs

DETECTORS = "detectors"
OBSERVATIONS, TAGS, CLIPS, SAVED = (f"detectors-{n}" for n in ("seen", "tags", "clips", "saved"))


def table_in(inputs: "Inputs", area: str) -> Table | None:
    path = inputs.file(area)
    return inputs.memo(area, path, lambda: read_table(path)) if path else None


def clips_in(inputs: "Inputs", observed: bool, **columns: Any) -> Clips:
    """Clips of the log that were `observed`, or else a ready table of them.

    `columns` are further arguments of `observed_clips` or of `read_clips`.
    """
    if (table := table_in(inputs, OBSERVATIONS if observed else CLIPS)) is None:
        raise InputError("Give the field observations, or a table of clips.")
    if not observed:
        return inputs.memo("clips", (table, columns), lambda: read_clips(table, **columns))
    log, tags = inputs.log(), table_in(inputs, TAGS)
    depends = (log, table, tags, columns)
    return inputs.memo("clips", depends, lambda: observed_clips(log, table, tags=tags, **columns))


def _detect(
    inputs: "Inputs",
    source: dict | None = None,
    states: Sequence[str] = (),
    using: Detection | None = None,
    **options: Any,
) -> Detection:
    """Build detectors from `clips_in(**source)`, or apply those that `using` has."""
    if using is None:
        return detect(clips_in(inputs, **source or {}), states, inputs.progress, **options)
    inputs.simulated |= using.simulated
    if using.fields:
        return apply_detectors(using, inputs.log(), table_in(inputs, TAGS))
    if (table := table_in(inputs, CLIPS)) is None:
        raise InputError("These detectors apply to a table of clips. Give one.")
    return apply_detectors(using, table)


def _about_student(detection: Detection, student: str) -> list[str]:
    """How often each detector that beats chance flagged a student, with how often it is right."""
    clips = detection.applied
    own = clips[clips["student"] == student] if "student" in clips else clips[:0]
    said = [
        f"“{label}” was flagged in {own[flag_column(label)].mean():.0%} of this student's "
        f"{count(len(own), 'clip')}, and in {clips[flag_column(label)].mean():.0%} of everyone's. "
        + findings.record(detection, label)
        for label in (detection.trusted if len(own) else ())
    ]
    about = f"A clip is a few seconds of play. {findings.GUESSES}"
    return [*said, about, *findings.cautions(detection)] if said else []


ANALYSES = (
    Analysis(
        kind=DETECTORS,
        title="Detectors",
        page="detectors",
        result=Detection,
        areas={
            OBSERVATIONS: "Field observations",
            TAGS: "Skill tags for untagged problems (optional)",
            CLIPS: "Table of clips",
            SAVED: "Study file with detectors",
        },
        run=_detect,
        name=lambda result: listing(result.detectors, 4) + ", applied" * result.transferred,
        tables=report.tables,
        sections=report.sections,
        students=dict.fromkeys(("predictions", "unmatched", "applied"), ("student",)),
        own_words=(*MODELS, *MODELS.values()),
        resorted=Detection.by_student,
        about_student=_about_student,
    ),
)
