"""Simulated players of Number Jumble, ten of whom add where they should multiply.

A player drags each tile to the cell of a 3 x 3 grid whose coordinates multiply to its number.
"""

import random
from itertools import product

import pandas as pd

Move = tuple[int, int, int]
CELLS = list(product((1, 2, 3), repeat=2))
RIGHT_MOVES = [(x * y, x, y) for x, y in CELLS]
SUMS = [(2, 1, 1), (3, 2, 1), (6, 3, 3)]
PLAYERS, ADDERS = 109, 10


def simulate(seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the log, and each student's planted strategy."""
    rng = random.Random(seed)
    strategies = rng.choices(("multiplies", "guesses"), (2, 1), k=PLAYERS)
    plays = [_play(rng, strategy) for strategy in strategies]
    # As in the dissertation, an adder is a copy of a player with three products made into sums.
    summed = {tile for tile, _, _ in SUMS}
    for moves in rng.sample(plays, ADDERS):
        plays.append([move for move in moves if move[0] not in summed] + SUMS)
        strategies.append("adds")

    rows = []
    students = [f"Sim_{number:03}" for number in range(1, len(plays) + 1)]
    for student, moves in zip(students, plays, strict=True):
        clock = pd.Timestamp("2025-04-13 15:00") + pd.Timedelta(seconds=rng.randrange(3600))
        for step, (tile, x, y) in enumerate(moves, start=1):
            clock += pd.Timedelta(seconds=rng.randint(1, 6))
            result = "correct" if tile == x * y else "incorrect"
            rows.append((str(clock), student, step, tile, x, y, result, "Mul_1"))
    columns = ["Time Stamp", "SID", "Seq", "Tile", "Drop X", "Drop Y", "Result", "Level Name"]
    truth = pd.DataFrame({"student": students, "strategy": strategies})
    return pd.DataFrame(rows, columns=columns), truth


def tables() -> dict[str, pd.DataFrame]:
    log, truth = simulate()
    return {"number_jumble_simulated.csv": log, "number_jumble_truth_simulated.csv": truth}


def _play(rng: random.Random, strategy: str) -> list[Move]:
    """A guesser first tries cells in the row that matches the tile, and often gives up."""
    guesses = strategy == "guesses"
    moves: list[Move] = []
    for tile, x, y in rng.sample(RIGHT_MOVES, len(RIGHT_MOVES) - 1):
        if rng.random() < (0.7 if guesses else 0.04):
            moves.append((tile, min(tile, 3), 2 if tile != 6 else 1))
        if rng.random() < (0.2 if guesses else 0.03):
            column, row = rng.choice(CELLS)
            moves.append((tile, column, row))
        if not guesses or rng.random() < 0.7 or not moves:
            moves.append((tile, x, y))
    return moves
