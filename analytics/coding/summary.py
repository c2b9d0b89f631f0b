"""`inspect`: what was read and proposed, as plain data."""

from dataclasses import replace
from typing import Any

from analytics.coding.attempts import FOR_STRATEGIES, Attempts
from analytics.coding.coder import code
from analytics.logs import Log, story
from analytics.recipe import ROLES


def inspect(log: Log, attempts: Attempts | None = None) -> dict[str, Any]:
    """Summarise what was read and proposed, as plain data for JSON."""
    attempts = attempts or code(_for_clusters(log))
    roles = {role: log.proposals[role] for role in ROLES}
    return {
        "files": list(log.files),
        "format": log.format,
        "rows": log.rows,
        "rejected_rows": len(log.rejected),
        "rejected_reasons": {k: int(n) for k, n in log.rejected["reason"].value_counts().items()},
        "events": len(log.events),
        "students": len(attempts.students),
        "attempts": len(attempts.table),
        "levels": list(attempts.levels),
        "order_fit": round(attempts.order_fit, 4),
        "free_order": attempts.free_order,
        "variables": sum(v.left_out != FOR_STRATEGIES for v in attempts.variables),
        "solved": int((attempts.table["outcome"] == 1).sum()),
        "not_solved": int((attempts.table["outcome"] == 0).sum()),
        "roles": {
            role: list(p.columns) if len(p.columns) > 1 else next(iter(p.columns), None)
            for role, p in roles.items()
        },
        "sureness": {role: p.sureness for role, p in log.proposals.items()},
        "reasons": {role: p.reason for role, p in log.proposals.items()},
        "notes": list(attempts.notes),
        "warnings": list(log.warnings),
        "story": story(log),
    }


def _for_clusters(log: Log) -> Log:
    """The log without the rules that serve strategies alone, which no count here needs."""
    rules = [rule for rule in log.recipe.variables or () if rule.used_for != "strategies"]
    return replace(log, recipe=log.recipe.replace(variables=rules))
