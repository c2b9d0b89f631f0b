"""Detectors of states such as boredom, learned from observed clips of a log."""

from analytics.detectors.actions import Fields
from analytics.detectors.clips import Clips, read_clips
from analytics.detectors.detection import apply_detectors, detect
from analytics.detectors.observations import observed_clips
from analytics.detectors.results import Detection, Detector, Options

__all__ = [
    "Clips",
    "Detection",
    "Detector",
    "Fields",
    "Options",
    "apply_detectors",
    "detect",
    "observed_clips",
    "read_clips",
]
