import random
from collections import Counter
from itertools import combinations, pairwise, product

import pytest

import analytics as pl
from analytics.sequences import TooManyPatterns, mining
from analytics.sequences.database import encode, holders, matches, steps_of


def supports(sequences, *limits, **more):
    found = pl.frequent_patterns(sequences, *limits, **more)
    assert found["pattern"].is_unique
    return dict(zip(found["pattern"], found["support"], strict=True))


def inside(sequence, gap=None):
    """Every pattern that a sequence of sets holds, by trying all positions and subsets."""
    subsets = [
        [frozenset(c) for n in range(len(step)) for c in combinations(step, n + 1)]
        for step in sequence
    ]
    return {
        pattern
        for n in range(len(sequence))
        for at in combinations(range(len(sequence)), n + 1)
        if gap is None or all(b - a - 1 <= gap for a, b in pairwise(at))
        for pattern in product(*(subsets[i] for i in at))
    }


def drawn(rng, widest):
    return [
        [set(rng.sample("abc", rng.randint(1, widest))) for _ in range(rng.randint(0, 8 - widest))]
        for _ in range(rng.randint(1, 7))
    ]


def size(pattern):
    return sum(map(len, pattern))


@pytest.mark.parametrize("gap", [None, 0, 1, 2])
@pytest.mark.parametrize("widest", [1, 2])
def test_every_option_equals_a_brute_force_count(gap, widest):
    for seed in range(25):
        rng = random.Random(seed)
        data, least = drawn(rng, widest), rng.randint(widest, 3)
        shortest, longest, k = rng.randint(1, 2), rng.choice([None, None, 3]), rng.randint(1, 12)
        counts = Counter(pattern for sequence in data for pattern in inside(sequence, gap))
        every = {
            p: n for p, n in counts.items() if n >= least and shortest <= size(p) <= (longest or 99)
        }
        held = {p for q, n in every.items() for p in inside(q) if p != q and every.get(p) == n}
        for closed in (False, True):
            options = {"min_length": shortest, "max_length": longest, "closed": closed}
            found = supports(data, least, gap, **options)
            assert found == {p: n for p, n in every.items() if not (closed and p in held)}, seed
            best = supports(data[::-1], least, gap, top_k=k, **options)
            assert list(best.items()) == list(found.items())[:k], seed


@pytest.mark.parametrize("gap", [None, 0, 1])
@pytest.mark.parametrize("widest", [1, 2])
def test_occurrences_are_real_and_one_per_supporting_sequence(gap, widest):
    for seed in range(8):
        data = [[sorted(step) for step in row] for row in drawn(random.Random(seed), widest)]
        flat = [(s, i, x) for s, row in enumerate(data) for i, step in enumerate(row) for x in step]
        db, names, _ = encode(data, gap)
        patterns = mining.spell(*mining.search(db, 1, 1, 3, False, None))
        for position, owners in holders(db, patterns):
            steps = tuple(map(frozenset, steps_of(patterns[position], names)))
            assert list(owners) == [s for s, row in enumerate(data) if steps in inside(row, gap)]
            for owner, match in zip(owners, matches(db, patterns[position]), strict=True):
                events = [flat[i] for i in match]
                at = sorted({i for _, i, _ in events})
                assert {s for s, _, _ in events} == {owner}
                assert tuple({x for _, i, x in events if i == a} for a in at) == steps
                assert gap is None or all(b - a - 1 <= gap for a, b in pairwise(at))


def test_a_later_start_is_tried_when_no_gap_is_allowed():
    assert supports([list("aaab")], 1, 0)["a", "b"] == 1


def test_the_closed_patterns_of_wang_and_han():
    found = supports(["caabc", "abcb", "cabc", "abbca"], 2, closed=True)
    expected = {"ca": 3, "cb": 3, "aa": 2, "abc": 4, "abb": 2, "cabc": 2}
    assert {"".join(p): n for p, n in found.items()} == expected


def test_zakis_example(shared):
    data = {}
    for line in (shared / "reference/zaki.txt").read_text().splitlines():
        sequence, _, _, *items = line.split()
        data.setdefault(sequence, []).append(set(items))
    found = {">".join("".join(sorted(s)) for s in p) for p in supports(data.values(), 0.4)}
    known = "A B D F AB AF BF ABF B>A D>A D>B D>F F>A BF>A D>BF D>B>A D>F>A D>BF>A"
    assert found == set(known.split())


def test_an_explosion_is_stopped_with_advice_that_works():
    rng = random.Random(0)
    data = [rng.choices("abcdefgh", k=30) for _ in range(12)]
    with pytest.raises(TooManyPatterns, match=r"at \d+ there are under 1,000") as stopped:
        pl.frequent_patterns(data, 1)
    advised = int(str(stopped.value).split("(at ")[1].split()[0])
    assert 0 < len(pl.frequent_patterns(data, advised)) < 1000


@pytest.mark.parametrize("limit", ["MAX_WORK", "MAX_HELD", "MAX_ITEMS"])
def test_each_limit_stops_the_search(monkeypatch, limit):
    assert len(pl.frequent_patterns(["a" * 200] * 2, 2, 1)) == 200
    monkeypatch.setattr(mining, limit, 1000)
    with pytest.raises(TooManyPatterns):
        pl.frequent_patterns(["a" * 200] * 2, 2, 1)


def test_closed_and_top_k_cope_where_all_patterns_would_not():
    twins = [list(range(60))] * 2
    assert supports(twins, closed=True) == {tuple(range(60)): 2}
    assert len(supports(twins, top_k=100)) == 100


@pytest.mark.parametrize("data", [[], [[]], ["a"]])
def test_nothing_frequent_is_an_empty_table(data):
    assert pl.frequent_patterns(data).to_dict("list") == {"pattern": [], "support": []}


@pytest.mark.parametrize(
    "bad", [{"min_support": 0}, {"min_support": 2.5}, {"max_gap": -1}, {"top_k": 0}]
)
def test_a_bad_limit_is_named(bad):
    with pytest.raises(pl.InputError, match=next(iter(bad))):
        pl.frequent_patterns(["ab"], **bad)


@pytest.mark.parametrize("data", ["abc", [1, 2], [[{"a": 1}]], [[float("nan")]]])
def test_what_is_not_sequences_is_refused(data):
    with pytest.raises(pl.InputError, match="sequences"):
        pl.frequent_patterns(data)
