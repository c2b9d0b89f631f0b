"""Mining beside the prefixspan and seq2pat packages, and the quality of the comparison.

    pip install prefixspan seq2pat
    python -m benchmarks.patterns [--quality]

Each tool goes from Python lists to patterns with supports, on one core. Times are by the clock,
since seq2pat works in a child process. Where closed patterns differ, prefixspan has kept some that
a longer pattern with the same support contains.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from analytics.samples import teams
from analytics.sequences import find_patterns, frequent_patterns, read_activity

Found = dict[tuple[int, ...], int]


def simulate(n: int) -> list[list[int]]:
    """Walks of 4 to 20 steps over 30 actions, each with a few likely successors."""
    rng = np.random.default_rng(0)
    moves = rng.dirichlet(np.full(30, 0.15), 30).cumsum(axis=1)
    walks = rng.integers(30, size=(n, 20))
    for step in range(1, 20):
        walks[:, step] = (rng.random((n, 1)) > moves[walks[:, step - 1], :-1]).sum(axis=1)
    lengths = rng.integers(4, 21, n)
    return [walk[:length] for walk, length in zip((walks + 1).tolist(), lengths, strict=True)]


def clocked(work: Callable[[], Any]) -> tuple[float, Any]:
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def prefixspan(data: list[list[int]], least: int, closed: bool = False) -> Found:
    from prefixspan import PrefixSpan

    return {tuple(p): n for n, p in PrefixSpan(data).frequent(least, closed=closed)}


def seq2pat(data: list[list[int]], least: int, max_gap: int | None = None) -> Found:
    from sequential.seq2pat import Attribute, Seq2Pat

    miner = Seq2Pat(data, max_span=None)
    if max_gap is not None:
        positions = Attribute([list(range(len(row))) for row in data])
        miner.add_constraint(1 <= positions.gap() <= max_gap + 1)
    return {tuple(row[:-1]): row[-1] for row in miner.get_patterns(least)}


def speed() -> None:
    frequent_patterns(simulate(50), 10, closed=True)
    print("| Sequences | Search | Peer | Patterns | Same | Ours s | Peer s | Ratio |")
    print("|---:|---|---|---:|---|---:|---:|---:|")
    for n, share in ((2_000, 0.01), (200_000, 0.08)):
        data, least = simulate(n), round(n * share)
        jobs: list[tuple[Callable[..., Found], dict[str, Any]]] = [(prefixspan, {}), (seq2pat, {})]
        if n < 100_000:
            jobs += [(seq2pat, {"max_gap": 1}), (prefixspan, {"closed": True})]
        for peer, options in jobs:
            shortest = 2 if peer is seq2pat else 1  # seq2pat leaves out single events
            mine = partial(frequent_patterns, data, least, min_length=shortest, **options)
            ours, table = clocked(mine)
            theirs, expected = clocked(partial(peer, data, least, **options))
            found = dict(zip(table["pattern"], table["support"], strict=True))
            differ = len({pattern for pattern, _ in found.items() ^ expected.items()})
            what = ", ".join([f"support {share:.0%}", *(f"{k}={v}" for k, v in options.items())])
            print(
                f"| {n:,} | {what} | {peer.__name__} | {len(found):,} "
                f"| {f'{differ:,} differ' if differ else 'yes'} "
                f"| {ours:.3f} | {theirs:.2f} | {theirs / ours:.0f}x |"
            )


def quality(logs: int = 40, shuffles: int = 25) -> None:
    """Fresh simulated logs, with their true labels and with labels dealt to teams at random."""
    rng, counts = np.random.default_rng(0), np.zeros(5)
    for seed in range(1, logs + 1):
        activity = read_activity(teams.simulate(seed))
        result = find_patterns(activity)
        table = result.patterns
        strong, weak = (table["pattern"][table["difference"] * way > 0] for way in (1, -1))
        counts[0] += strong.iloc[0] == teams.STRONG_HABIT
        counts[1] += weak.iloc[0] == teams.WEAK_HABIT
        counts[2] += table["pattern"][0] in (teams.STRONG_HABIT, teams.WEAK_HABIT)
        counts[3] += {teams.STRONG_HABIT, teams.WEAK_HABIT} <= set(result.findings["pattern"])
        for _ in range(shuffles):
            dealt = rng.permutation(activity.groups)[:3].tolist()
            counts[4] += (len(find_patterns(activity, first=dealt).findings) > 0) / shuffles
    rows = (
        "The strong teams' habit ranks first on its side",
        "The weak teams' habit ranks first on its side",
        "A planted habit ranks first of all",
        "Both habits pass the corrected test",
        f"Any finding with shuffled labels ({shuffles} for each log)",
    )
    print(f"\n| In {logs} simulated logs | Share |\n|---|---:|")
    print("\n".join(f"| {row} | {n / logs:.1%} |" for row, n in zip(rows, counts, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quality", action="store_true", help="measure recovery, not speed")
    (quality if parser.parse_args().quality else speed)()


if __name__ == "__main__":
    main()
