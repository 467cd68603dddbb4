"""How many places a column gets when --digits does not say."""

import pytest

from tracer.document.numbers import precision_for, precision_for_data


@pytest.mark.parametrize(
    ("numbers", "texts"),
    [
        ([1.5, 2.25], ["1.50", "2.25"]),
        ([0.12345678, 0.5], ["0.123457", "0.500000"]),
        ([0.123456711, 0.123456739], ["0.12345671", "0.12345674"]),
    ],
    ids=["as typed", "six places", "more where six would look the same"],
)
def test_the_places_of_data(numbers, texts):
    assert list(map(precision_for_data(numbers, None).text, numbers)) == texts


@pytest.mark.parametrize(("number", "text"), [(0.123456, "0.123"), (0.0123456, "0.0123"), (0.000123456, "0.000123")])
def test_a_small_number_keeps_three_significant_digits(number, text):
    assert precision_for([number]).text(number) == text
