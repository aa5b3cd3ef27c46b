"""Users' patterns: the longest match wins, and none makes the server backtrack."""

import random

import duckdb
import pytest

from snowpond import Error
from snowpond.engine.base.regex import compile_regex
from snowpond.engine.compiler.functions.strings.regexp import longest
from snowpond.engine.compiler.functions.strings.regexp.analysis import first_match_is_longest

ATOMS = ["a", "b", "c", "A", "é", "[ab]", "[^a]", ".", r"\w", r"\W", "^", "$", r"\b"]
QUANTIFIERS = ["", "", "", "", "?", "*", "+", "{2}", "{0,2}", "{1,2}"]


def random_pattern(dice, depth=0):
    def item():
        body = f"({random_pattern(dice, depth + 1)})" if depth < 2 and dice.random() < 0.3 else dice.choice(ATOMS)
        return body + dice.choice(QUANTIFIERS)

    return "|".join("".join(item() for _ in range(dice.randint(1, 3))) for _ in range(dice.choice([1, 1, 2])))


def random_texts(dice):
    return ["".join(dice.choices("aaabbcAé ", k=dice.randint(0, 6))) for _ in range(30)]


def test_the_fast_path_is_taken_only_where_the_first_match_is_the_longest():
    dice, taken = random.Random(1), 0
    for _ in range(3000):
        pattern, flags = random_pattern(dice), dice.choice(["", "i"])
        if first_match_is_longest(pattern, flags):
            taken += 1
            first, posix = (compile_regex(f"(?{flags}:{pattern})", longest=each) for each in (False, True))
            for text in random_texts(dice):
                found = [match and match.span() for match in (first.search(text), posix.search(text))]
                assert found[0] == found[1], (pattern, flags, text)
    assert taken > 500


@pytest.mark.parametrize(
    "pattern", ["[0-9]+", "(.*)@(.*)", r"-?\d+(\.\d+)?", "Jan|Jun|Jul", r"^\s+|x", r"\b(Inc|Ltd)\.?$", "([a-z]+/)+"]
)
def test_usual_patterns_take_the_fast_path(pattern):
    assert first_match_is_longest(pattern, "")


def test_both_paths_treat_groups_and_empty_matches_alike():
    dice = random.Random(2)
    query = r"SELECT t, regexp_extract_all(t, $2, 1), regexp_replace(t, $2, '<\1\\>', 'g') FROM unnest($1) AS _(t)"
    extract, replace = (each.function for each in longest.IN_PLACE_OF.values())
    for pattern in ["(a*)", "($)", r"(\b)", "(x)?b", "(^a)", "(é?)", "(a|b*c)", "(b*)$"]:
        for text, found, replaced in duckdb.execute(query, [random_texts(dice), pattern]).fetchall():
            assert (extract(text, pattern, 1), replace(text, pattern, r"<\1\\>", "g")) == (found, replaced), pattern


def test_no_pattern_takes_exponential_time(snowpond):
    name, wildcards = "a" * 100, "%a" * 30 + "%b"
    snowpond.sql(f"CREATE TABLE {name} AS SELECT 1 AS {name}")
    assert snowpond.sql(f"SHOW TABLES LIKE '{wildcards}'") == []
    with pytest.raises(Error, match=r"(?i)no columns"):
        snowpond.sql(f"SELECT * ILIKE '{wildcards}' FROM {name}")
    for expression in (
        f"'{name}' ILIKE '{wildcards.replace('%', '%_')}'",
        f"REGEXP_SUBSTR('{name}', '(a|aa)+b')",
        f"TRY_TO_TIME('1{'.1' * 30}x', 'SS{'.FF' * 60}')",
        f"TRY_TO_DATE('{'may' * 60}x', '{'MON' * 60}')",
        f"TRY_TO_NUMBER('1{' ' * 30}x', '9{'_' * 60}')",
    ):
        assert snowpond.sql(f"SELECT {expression}") in ([(None,)], [(False,)])
