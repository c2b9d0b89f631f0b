"""`playlens`, in which a change of rule goes on for as long as the private folder has a GATE."""

import sys
import time

from analytics.cli import main
from analytics.paths import private_dir
from analytics.study import rules

GATE = "gate"
_with_rule = rules.with_rule


def _gated(study, rule, progress):
    while (private_dir() / GATE).exists():
        progress(0, 1)
        time.sleep(0.05)
    return _with_rule(study, rule, progress)


if __name__ == "__main__":
    rules.with_rule = _gated
    sys.exit(main())
