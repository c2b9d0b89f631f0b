import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from analytics.logs import AmbiguousDates, find_column, parse_numbers, parse_outcomes, parse_times

NAN = np.nan
MOMENT = pd.Timestamp("2024-03-25 14:05:09", tz="UTC").timestamp()


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-25 14:05:09",
        "2024-03-25T19:35:09+05:30",
        "2024/03/25 09:05:09 -0500",
        "25.03.2024 14:05:09,000",
        "25/03/24, 14:05:09",
        "3/25/2024 2:05:09 PM",
        "March 25th, 2024 10:05:09 EDT",
        "Mon Mar 25 14:05:09 2024",
        "25-Mar-24 14:05:09",
        "1711375509",
        "1711375509000",
        "1711375509000000000",
        "20240325140509",
        "45376.58690972222",
    ],
)
def test_spellings_of_one_moment(text):
    assert_allclose(parse_times([text, ""]), [MOMENT, NAN], rtol=0, atol=0.01)


def test_times_without_dates():
    assert_array_equal(parse_times(["00:01:30", "12:00:01 am", "1:02.5"]), [90, 1, 62.5])
    assert_array_equal(parse_times(["1500"], name="time_ms"), [1.5])


def test_dates_are_settled_by_the_column_or_refused():
    assert np.diff(parse_times(["01/02/2024", "13/02/2024"])) == 12 * 86_400
    assert np.diff(parse_times(["02/01/2024", "02/13/2024"])) == 12 * 86_400
    with pytest.raises(AmbiguousDates, match="could be day-first or month-first"):
        parse_times(["01/02/2024", "02/01/2024"])
    assert np.diff(parse_times(["01/02/2024", "02/01/2024"], "month-first")) == 30 * 86_400
    with pytest.raises(AmbiguousDates, match="mixes"):
        parse_times(["13/02/2024", "02/13/2024"])


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1.5", "-2e2", "", "inf", "n/a"], [1.5, -200, NAN, NAN, NAN]),
        (["1,5", "1.234,5", "1.234"], [1.5, 1234.5, 1234]),
        (["1,234", "1,234,567.5", "1 234"], [1234, 1234567.5, 1234]),
        (["−3", "(4)", "5-", "80%", "2-9"], [-3, -4, -5, 80, NAN]),
    ],
)
def test_numbers(texts, numbers):
    assert_array_equal(parse_numbers(texts), numbers)


def test_outcomes():
    texts = [" Correct ", "TRUE", "1.0", "incorrect", "not_solved", "0", "HINT", "", "2"]
    assert_array_equal(parse_outcomes(texts), [1, 1, 1, 0, 0, 0, NAN, NAN, NAN])


def test_an_exact_name_wins_over_one_in_another_case():
    assert find_column(["Level(Unit)", "ID", "id"], "level (unit)") == "Level(Unit)"
    assert find_column(["ID", "id"], "id") == "id"
    assert find_column(["ID"], "student") is None
