"""The report's sections on strategies that last across levels."""

from collections.abc import Iterator

from analytics.charts import strategies as charts
from analytics.charts.profiles import profile_figure
from analytics.contract.sections import Block, Chooser, Edition, Panel, Section
from analytics.lasting.describing import is_marked
from analytics.strategies.cohort import Cohort
from analytics.strategies.transitions import paths
from analytics.study import Study, strategies
from analytics.theme import strategy_colour
from analytics.wording import level_words


def strategy_sections(study: Study, cohort: Cohort, edition: Edition) -> Iterator[Section]:
    found, table = study.strategies, study.strategy_table
    if found.k:
        panels = tuple(_panel(study, strategy) for strategy in cohort.strategy_order)
        sequences = charts.sequences_figure(paths(cohort, by="strategy"))
        blocks: tuple[Block, ...] = (Chooser("", panels), strategies.TRUST, sequences)
        yield Section("Strategies", strategies.strategies_finding(study), blocks)
        moves = strategies.moves_table(study)
        blocks = (charts.network_figure(moves, table),)
        if edition == "reviewer":
            tests = [*strategies.association_sentences(study), strategies.ASSOCIATIONS]
            blocks += (charts.moves_figure(moves, table), tests)
        yield Section("Moves between strategies", strategies.moves_finding(study), blocks)
    if edition == "reviewer":
        fits = strategies.fits_table(study)
        shown = fits.drop(columns=["attempts", "in_use"]).rename(columns=_spaced)
        blocks = (charts.fit_figure(fits, found.k or 1), shown) if len(fits) else ()
        yield Section("Number of strategies", found.reason, blocks)


def _spaced(name: str) -> str:
    return name.replace("_", " ").replace("bic", "BIC")


def _panel(study: Study, strategy: int) -> Panel:
    row, level = study.strategy_table.loc[strategy], study.showcase_level
    everywhere = is_marked(study.strategy_profile).any()
    shape = study.strategy_profile if everywhere else strategies.level_profile(study, level)
    blocks: list[Block] = [
        row["note"],
        row["summary"] if everywhere else f"On {level_words(level)}:",
        profile_figure(shape, strategy, strategy_colour(strategy)),
        f"Real attempts on {level_words(level)}:",
        strategies.examples(study, strategy, level),
        *strategies.strategy_facts(study, strategy),
        *strategies.score_facts(strategies.scores_table(study), strategy),
        *strategies.trust_facts(study, strategy),
    ]
    kept = (block for block in blocks if not isinstance(block, str) or block)
    return Panel(f"{row['name']} ({row['trust']})", tuple(kept))
