"""From attempts to strategies: the per-level sweep, choosing, labels, profiles, transitions."""
