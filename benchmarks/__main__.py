"""Run every timed benchmark, each in a process of its own.

python -m benchmarks [NAME ...]
"""

import subprocess
import sys

TIMED = (
    *("study", "algorithms", "latent", "strategies", "reading", "skills", "patterns", "detectors"),
    *("pages", "interfaces", "scale", "commands", "visits"),
)

failed = []
for name in sys.argv[1:] or TIMED:
    print(f"\n## {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
