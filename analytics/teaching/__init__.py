"""What a teacher needs to know of one class: where each student is, and what to do next."""

from analytics.teaching.lesson import Lesson, lesson_for
from analytics.teaching.standing import standing

__all__ = ["Lesson", "lesson_for", "standing"]
