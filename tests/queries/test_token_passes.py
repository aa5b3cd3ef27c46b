"""Each pass by itself. A mark is shown in braces. What the passes achieve is in the SQL cases."""

import pytest

from snowpond.engine.base.errors import SqlError
from snowpond.engine.syntax.passes import PASSES
from snowpond.engine.syntax.rewriting import Rewriter
from snowpond.engine.syntax.tokens import tokenize

# The pass, what it is given, and the tokens that it makes anew.
REWRITES = [
    ("number_question_marks", "? + ?", "COLON[:] NUMBER[1] + COLON[:] NUMBER[2]"),
    ("keep_unary_plus", "SELECT +x + y", "SELECT DASH[-] DASH[-] x + y"),
    ("unreserve_keywords", "SELECT offset FROM t OFFSET 1", "SELECT VAR[offset] FROM t OFFSET 1"),
    ("unreserve_fetch", "1 + fetch FETCH 1 ROW", "1 + VAR[fetch] FETCH 1 ROW"),
    ("unreserve_if", "if = v:if + 1", "IDENTIFIER[IF] = v : if + 1"),
    ("unreserve_outer", "outer FROM a LEFT OUTER JOIN b", "VAR[outer] FROM a LEFT OUTER JOIN b"),
    ("unreserve_type_names", "interval - INTERVAL '1 day'", "VAR[interval] - INTERVAL 1 day"),
    ("quote_compound_type", "x::ARRAY(INT)", "x :: VARCHAR[VARCHAR] L_PAREN[(] STRING[ARRAY(INT)] R_PAREN[)]"),
    ("disguise_special_calls", "FLOOR(floor)", "VAR[FLOOR ] ( floor )"),
    ("date_part_from", "DATE_PART(year FROM d) FROM t", "DATE_PART ( year COMMA[,] d ) FROM t"),
    ("trim_arguments", "TRIM(BOTH a FROM b)", "TRIM ( VAR[BOTH] FARROW[=>] a COMMA[,] VAR[of] FARROW[=>] b )"),
    ("without_time_zone", "x::TIMESTAMP WITHOUT TIME ZONE", "x :: TIMESTAMPNTZ[TIMESTAMP_NTZ]"),
    ("connect_by_commas", "CONNECT BY f(a, b), c ORDER BY d, e", "CONNECT BY f ( a , b ) AND[AND] c ORDER BY d , e"),
    ("window_after_table", "FROM t WINDOW w AS ()", "FROM t WHERE[WHERE] TRUE[TRUE] WINDOW w AS ( )"),
    ("skip_to_symbol", "MATCH_RECOGNIZE (SKIP TO a)", "MATCH_RECOGNIZE ( SKIP TO VAR[LAST] a )"),
    ("running_or_final", "MATCH_RECOGNIZE (FINAL SUM(x))", "MATCH_RECOGNIZE ( VAR[FINAL SUM] ( x ) )"),
    ("all_by_name", "UPDATE ALL BY NAME", "UPDATE STAR[*]"),
    (
        "mark_nth_value_direction",
        "NTH_VALUE(x) FROM LAST OVER",
        "NTH_VALUE ( x R_PAREN[)]{sqlglot.anonymous}{from last} OVER",
    ),
    ("mark_calls_anonymous", "TABLE(f(x))", "TABLE ( f ( x R_PAREN[)]{sqlglot.anonymous} )"),
    ("mark_null_ordering", "last NULLS LAST", "last NULLS VAR[LAST]{nulls placed}"),
    ("mark_select_position", "(SELECT 1)", "( SELECT[SELECT]{1} 1 )"),
]
REFUSALS = [
    ("refuse_hexadecimal_numbers", "X'FF' || 0xAB", "number 0xAB"),
    ("refuse_pipe_syntax", "FROM t |> WHERE x", "Syntax error"),
    ("refuse_not_like_any", "x NOT LIKE ANY ('a')", "NOT LIKE ANY"),
    ("refuse_with_ordinality", "TABLE(f()) WITH ORDINALITY", "WITH ORDINALITY"),
    ("refuse_resample", "t RESAMPLE (USING d)", "RESAMPLE"),
]
BY_NAME = {each.rewrite.__name__: each for each in PASSES}


def rewritten(name, text):
    written = tokenize(text)
    return " ".join(
        token.text
        if any(token is each for each in written)
        else f"{token.token_type.name}[{token.text}]" + "".join(f"{{{mark}}}" for mark in token.comments)
        for token in Rewriter([BY_NAME[name]]).rewrite(written, text)
    )


def test_every_pass_has_an_example():
    assert [name for name, _, _ in REWRITES + REFUSALS] == list(BY_NAME)


@pytest.mark.parametrize(("name", "text", "expected"), REWRITES)
def test_rewrite(name, text, expected):
    assert rewritten(name, text) == expected


@pytest.mark.parametrize(("name", "text", "message"), REFUSALS)
def test_refusal(name, text, message):
    with pytest.raises(SqlError, match=message):
        rewritten(name, text)
