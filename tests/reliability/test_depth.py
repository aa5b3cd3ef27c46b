"""The depths that `docs/limits.md` states work. Past them comes an error, where C code would overflow its stack."""

import pytest

from snowpond import Error, Snowpond

STATED = 100
SHAPES = {
    "parentheses": lambda n: "SELECT " + "(" * n + "1" + ")" * n,
    "calls": lambda n: "SELECT " + "IFF(FALSE, 0, " * n + "1" + ")" * n,
    "subqueries": lambda n: "SELECT * FROM (" * n + "SELECT 1" + ")" * n,
    "signs": lambda n: "SELECT " + "- " * n + "1",
    "casts": lambda n: "SELECT 1" + "::INT" * n,
    "blocks": lambda n: "BEGIN " + "IF (TRUE) THEN " * n + "RETURN 1; " + "END IF; " * n + "END",
    "documents": lambda n: f"SELECT ARRAY_SIZE(PARSE_JSON('{'[' * n}{']' * n}'))",
    "flattening": lambda n: (
        f"SELECT MAX(1) FROM TABLE(FLATTEN(PARSE_JSON(REPEAT('[', {n}) || REPEAT(']', {n})), RECURSIVE => TRUE))"
    ),
}
CHAINS = {
    "types": "SELECT NULL::" + "ARRAY<" * 6000 + "INT",
    "joins": "SELECT 1 FROM t" + " JOIN t" * 6000,
    "lambdas": "SELECT TRANSFORM([], " + "x -> " * 6000 + "1)",
    "queries": "SELECT 1 FROM " * 6000 + "t",
    "assignments": "SELECT a" + " := a" * 6000,
}


@pytest.fixture(scope="module")
def pond():
    with Snowpond() as pond:
        pond.sql("CREATE TABLE job (text VARCHAR)")
        pond.sql(
            "CREATE TASK work AS DECLARE text VARCHAR := (SELECT text FROM job); BEGIN EXECUTE IMMEDIATE :text; END"
        )
        yield pond


def in_task(statement):
    return f"INSERT OVERWRITE INTO job VALUES ($${statement}$$); EXECUTE TASK work"


@pytest.mark.parametrize("shape", SHAPES)
def test_the_stated_depth_works(pond, shape):
    assert pond.sql(SHAPES[shape](STATED)) == [(1,)]
    pond.sql(in_task(SHAPES[shape](STATED)))


@pytest.mark.parametrize("shape", [*SHAPES, *CHAINS])
def test_an_absurd_depth_fails_alone(pond, shape):
    statement = CHAINS.get(shape) or SHAPES[shape](10_000)
    for text in (statement, in_task(statement)):
        with pytest.raises(Error, match="nested too deeply" + (": more than 5000" if shape in CHAINS else "")):
            pond.sql(text)


def test_a_chain_of_views_works_to_the_stated_depth_and_then_is_refused(pond):
    def extend(depths):
        pond.sql(";".join(f"CREATE VIEW v{depth + 1} AS SELECT n FROM v{depth}" for depth in depths))

    pond.sql("CREATE TABLE v0 AS SELECT 1 AS n")
    extend(range(50))
    assert pond.sql("SELECT n FROM v50") == [(1,)]
    pond.sql(in_task("SELECT n FROM v50"))
    with pytest.raises(Error, match="nested too deeply"):
        extend(range(50, 1000))


def test_strings_within_strings_are_searched_for_credentials_only_so_deep(pond):
    tags = [f"$a{depth}$" for depth in range(1000)]
    text = " ".join([*tags[1:], "PASSWORD", *tags[:0:-1]])
    assert pond.sql(f"SELECT {tags[0]}{text}{tags[0]}") == [(text,)]


def test_twenty_thousand_rows_of_values(pond):
    rows = ", ".join(f"({n}, 'row {n}', {n}.5, '2030-01-07')" for n in range(20_000))
    pond.sql(f"CREATE TABLE many (n INT, s VARCHAR, x NUMBER(9, 1), day DATE); INSERT INTO many VALUES {rows}")
    assert pond.sql("SELECT COUNT(DISTINCT s), SUM(x - n) FROM many") == [(20_000, 10_000)]
