"""Skills: evidence tracing, a proficiency network, and the reliability of its scores."""

from analytics.skills.consistency import SplitHalf, expected_kappa, expected_table, split_half
from analytics.skills.network import Network, read_network
from analytics.skills.proficiency import Proficiency, score_skills
from analytics.skills.reliability import Reliability, compare_forms, compare_halves
from analytics.skills.responses import Responses, label_responses, read_responses
from analytics.skills.results import Results, attempt_results, read_results
from analytics.skills.states import STATES, bayes
from analytics.skills.tracing import Tracer, Tracing, trace

__all__ = [
    "STATES",
    "Network",
    "Proficiency",
    "Reliability",
    "Responses",
    "Results",
    "SplitHalf",
    "Tracer",
    "Tracing",
    "attempt_results",
    "bayes",
    "compare_forms",
    "compare_halves",
    "expected_kappa",
    "expected_table",
    "label_responses",
    "read_network",
    "read_responses",
    "read_results",
    "score_skills",
    "split_half",
    "trace",
]
