"""Fuzzing of date formats. Literals and columns are read by different code, which must agree."""

from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snowpond import Snowpond
from snowpond.engine.compiler.conversions.datetimes.elements import ELEMENTS

TYPES = ("DATE", "TIME", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ")
SEPARATORS = ["-", "/", " ", ", ", '"T"', "%", "."]

offsets = st.integers(-12 * 60, 14 * 60).map(lambda minutes: timezone(timedelta(minutes=minutes)))
moments = st.datetimes(datetime(1000, 1, 2), datetime(9999, 1, 1), timezones=offsets)
junk = st.lists(st.sampled_from([*ELEMENTS, *SEPARATORS, *"\"'\\%(*[$1é\n", "hours"]), max_size=8).map("".join)


@st.composite
def complete_formats(draw):
    choices = [["YYYY"], ["MM", "MO", "MON", "MMMM"], ["DD", "D"], ["HH24:MI:SS.FF", "HH12:ME:SS.FF6 AM", "H:MI:S.FF9"]]
    parts = [
        *draw(st.permutations([draw(st.sampled_from(each)) for each in choices[:3]])),
        draw(st.sampled_from(choices[3])),
    ]
    return draw(st.sampled_from(SEPARATORS)).join(parts) + draw(st.sampled_from([" TZH:TZM", " TZHTZM"]))


@st.composite
def damaged(draw, text):
    place = draw(st.integers(0, len(text)))
    return text[:place] + draw(st.sampled_from(["", *"0369 -+:.Zx"])) + text[place + draw(st.integers(0, 3)) :]


@pytest.fixture(scope="module")
def pond():
    with Snowpond() as pond:
        pond.sql("ALTER SESSION SET TIMEZONE = 'America/New_York'")
        yield pond


def quoted(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def assert_read_alike(pond, texts, format_, type_):
    def read(text):
        return f"TO_CHAR(TRY_TO_{type_}({text}, {quoted(format_)}), 'YYYY-MM-DD HH24:MI:SS.FF6 TZHTZM')"

    [literals] = pond.sql("SELECT " + ", ".join(read(quoted(text)) for text in texts))
    rows = ", ".join(f"({place}, {quoted(text)})" for place, text in enumerate(texts))
    columns = pond.sql(f"SELECT {read('column2')} FROM VALUES {rows} ORDER BY column1")
    assert dict(zip(texts, literals, strict=True)) == {text: row[0] for text, row in zip(texts, columns, strict=True)}


@settings(max_examples=30)
@given(moments, complete_formats(), st.data())
def test_what_is_written_is_read_back(pond, moment, format_, data):
    [(text,)] = pond.sql(f"SELECT TO_CHAR('{moment}'::TIMESTAMP_TZ, {quoted(format_)})")
    [(read,)] = pond.sql(f"SELECT TO_TIMESTAMP_TZ(column1, {quoted(format_)}) FROM VALUES ({quoted(text)})")
    assert read == moment.astimezone(timezone(timedelta()))
    assert_read_alike(pond, [text, *(data.draw(damaged(text)) for _ in range(5))], format_, "TIMESTAMP_TZ")


@settings(max_examples=30)
@given(moments, st.sampled_from(TYPES), st.data())
def test_auto_reads_damaged_texts_alike(pond, moment, type_, data):
    texts = [moment.isoformat(), f"{moment:%Y-%m-%d %H:%M:%S %z}", f"{moment:%m/%d/%Y %H:%M:%S}", f"{moment:%H:%M:%S}"]
    assert_read_alike(pond, [*texts, *(data.draw(damaged(text)) for text in texts * 2)], "AUTO", type_)


@settings(max_examples=40)
@given(moments, junk)
def test_any_format_writes_the_same_as_a_constant_and_from_a_column(pond, moment, format_):
    value = f"'{moment}'::TIMESTAMP_TZ"
    query = f"SELECT TO_CHAR({value}, {quoted(format_)}), TO_CHAR({value}, column1) FROM VALUES ({quoted(format_)})"
    [(constant, from_column)] = pond.sql(query)
    assert constant == from_column
    assert_read_alike(pond, [constant], format_, "TIMESTAMP_NTZ")
