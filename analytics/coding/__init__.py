"""Events to attempts x variables."""

from analytics.coding.attempts import Attempts, Grid, Variable
from analytics.coding.coder import code
from analytics.coding.summary import inspect

__all__ = ["Attempts", "Grid", "Variable", "code", "inspect"]
