"""The recipe as plain data: roles, and the rules that code variables."""

from analytics.recipe.labels import DEFAULT_LABELS, LabelRule
from analytics.recipe.model import Recipe
from analytics.recipe.rules import (
    ROLES,
    AttemptRule,
    Condition,
    DerivedField,
    EventFile,
    Filter,
    Layout,
    OutcomeRule,
    Roles,
    SideTable,
)
from analytics.recipe.variables import GridRule, Picks, VariableRule

__all__ = [
    "DEFAULT_LABELS",
    "ROLES",
    "AttemptRule",
    "Condition",
    "DerivedField",
    "EventFile",
    "Filter",
    "GridRule",
    "LabelRule",
    "Layout",
    "OutcomeRule",
    "Picks",
    "Recipe",
    "Roles",
    "SideTable",
    "VariableRule",
]
