"""What the benchmarks share: clocks, peak memory (Linux only) and Markdown tables."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """Return the least CPU time of up to three runs, and the result. Slow work runs once."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 0.3:
        start = time.process_time()
        result = work(*arguments)
        times.append(time.process_time() - start)
    return min(times), result


def peak_mib(pid: int | str = "self") -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def forget_peak(pid: int | str = "self") -> None:
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def command(*words: object, cwd: Path | None = None) -> tuple[float, float]:
    """Run `playlens` in a fresh process; return its wall seconds and peak MiB."""
    script = (
        "import sys; from analytics.cli import main; assert main(sys.argv[1:]) == 0;"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", script, *map(str, words)], cwd=cwd)
    return time.perf_counter() - start, int(output.split()[-1]) / 1024


def row(*values: object) -> None:
    print("|", " | ".join(map(str, values)), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))
