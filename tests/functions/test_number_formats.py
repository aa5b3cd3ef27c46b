"""Format models for numbers, fuzzed."""

from decimal import ROUND_HALF_UP, Decimal

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snowpond import Snowpond

ELEMENTS = [
    *'0999XxBDGS$%_.,;:-=/() |"Q',
    "MI",
    "FM",
    "FX",
    "EE",
    "eeee",
    "TM",
    "TM9",
    "TME",
    "TM9(2,3)",
    "AUTO",
    '"a9"',
]
VALUES = st.decimals(-(10**7), 10**7, places=3)


@pytest.fixture(scope="module")
def connection():
    with Snowpond() as server, psycopg.connect(server.url, autocommit=True, prepare_threshold=None) as opened:
        yield opened


@st.composite
def fixed_models(draw):
    """A model with room for any of `VALUES`, and its number of decimal places."""
    zeros, places = draw(st.integers(0, 8)), draw(st.integers(0, 4))
    whole = "9" * (9 - zeros) + "0" * zeros
    whole = draw(st.sampled_from([whole, f"{whole[:3]},{whole[3:6]}G{whole[6:]}"]))
    fraction = "." + "".join(sorted(draw(st.text("09", min_size=places, max_size=places)))) if places else ""
    signed = draw(st.sampled_from(["{}", "S{}", "MI{}", "{}S", "{}MI", '"<"{}">"']))
    return draw(st.sampled_from(["", "FM", "FX", "FXFM"])) + signed.format(
        draw(st.sampled_from(["", "$"])) + whole + fraction
    ), places


@settings(max_examples=200)
@given(value=VALUES, drawn=fixed_models())
def test_a_model_reads_back_what_it_prints(connection, value, drawn):
    model, places = drawn
    query = f"SELECT TO_CHAR({value}, '{model}') AS p, TO_NUMBER(p, '{model}', 38, 4), TO_CHAR(0, '{model}')"
    [(printed, read, zero)] = connection.execute(query.encode()).fetchall()
    assert read == value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    assert "FM" in model or len(printed) == len(zero)


@settings(max_examples=600)
@given(
    value=VALUES.map(str) | st.sampled_from(["'nan'::FLOAT", "'-inf'::FLOAT", "1e300", "-1e-300"]),
    text=st.text("019af-+$.,eE% ", max_size=6),
    model=st.lists(st.sampled_from(ELEMENTS), max_size=5).map("".join),
)
def test_any_model_works_or_is_refused_in_plain_words(connection, value, text, model):
    for call in (f"TO_CHAR({value}, '{model}')", f"TRY_TO_NUMBER('{text}', '{model}')"):
        try:
            connection.execute(f"SELECT {call}".encode())
        except psycopg.Error as error:
            assert error.diag.message_primary.startswith(("Bad format", "Parsing a number with"))
