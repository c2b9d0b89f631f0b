"""The simulation lab: plant clusters, and measure how well each algorithm finds them."""

from analytics.simulation.design import Design
from analytics.simulation.generator import CELLS, S1, S2, Cell, Population, generate
from analytics.simulation.results import Results
from analytics.simulation.run import saved_results, simulate

__all__ = [
    "CELLS",
    "S1",
    "S2",
    "Cell",
    "Design",
    "Population",
    "Results",
    "generate",
    "saved_results",
    "simulate",
]
