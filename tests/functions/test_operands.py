"""No function, operator, predicate or cast evaluates a volatile operand twice, or doubles in size when nested."""

import inspect
from itertools import product

import pytest

from snowpond.engine.base import types
from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import SqlError
from snowpond.engine.base.settings import Settings
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.function_table import FUNCTIONS, UNBOUND, FunctionKind
from snowpond.engine.compiler.binder.scope import Entry, Scope
from snowpond.engine.compiler.binder.split_selects import split_select
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.evaluation import repeats_volatile_call, volatile
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.syntax.trees import data_type, stored_expression

TYPES = (
    *("VARCHAR", "INT", "NUMBER(30, 2)", "FLOAT", "BOOLEAN", "BINARY", "DATE", "TIME"),
    *("TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ", "VARIANT", "ARRAY", "OBJECT"),
)
PREDICATES = (
    *("a = b", "a < b", "a IS DISTINCT FROM b", "a BETWEEN b AND c", "a IN (b, c)", "(a, 0) IN ((b, 0), (c, 0))"),
    *("(a, 0) < (b, 1)", "a > ALL (SELECT NULL)", "a IN (SELECT NULL)", "CASE a WHEN b THEN c WHEN NULL THEN d END"),
    *("a LIKE ANY (b, c)", "a ILIKE ALL (b, c)", "a RLIKE b", "a AND b", "NOT a", "a IS NULL", "-a", "a:k", "a[b]"),
    *("a + b", "a - b", "a * b", "a / b", "a % b", "a || b", "a + INTERVAL '1 month'", "[a, b]", "{'k': a}"),
    *("FILTER(a, x -> x = b)", "TRANSFORM(a, x -> b)", "REDUCE(a, b, (x, y) -> x)"),
    *(f"{cast}(a AS {target})" for cast in ("CAST", "TRY_CAST") for target in TYPES),
)
CLAUSES = {
    FunctionKind.SCALAR: [""],
    FunctionKind.AGGREGATE: ["", " OVER ()"],
    FunctionKind.WINDOW: [" OVER (ORDER BY 1)"],
}


@pytest.fixture(scope="module")
def session():
    with Engine(Settings()) as engine, engine.connect() as opened:
        yield opened


@pytest.fixture(scope="module")
def operand_types():
    plain = [data_type(stored_expression(f"NULL::{name}").to) for name in TYPES]
    return [*plain, replace(types.TEXT, collation="en-ci")]


def is_repeated(session, text, type_):
    """With volatile operands `a` to `f` of this type. None if the expression does not take them."""
    context = Context(session)
    operands = [Entry(name, BoundExpr(sql.cast(volatile(sql.call("random")), type_), type_)) for name in "ABCDEF"]
    try:
        tree = bind(stored_expression(text), Scope(context, columns=operands)).tree
    except SqlError:
        return None
    return repeats_volatile_call(split_select(sql.select([tree]), [], context))


def calls(name, overload):
    """With the fewest arguments and with the most. Then with each operand alone, beside constants."""
    parameters = overload.signature.parameters.values()
    positional = [each for each in parameters if each.kind < inspect.Parameter.KEYWORD_ONLY]
    fewest = sum(each.default is each.empty and each.kind is not each.VAR_POSITIONAL for each in positional)
    for count, clause in product({max(fewest, 1), len(positional)}, CLAUSES[overload.role]):
        accepted = [overload.parameters[min(place, len(overload.parameters) - 1)] for place in range(count)]
        for alone in (None, *range(count)) if count > 1 else (None,):
            arguments = [
                "day" if accepts is UNBOUND else "abcdef"[place] if alone in (None, place) else "1"
                for place, accepts in enumerate(accepted[:6])
            ]
            yield f"{name}({', '.join(arguments)}){clause}"


def telling_types(overload, candidates):
    """A parameter of a fixed type turns other types into a cast, and casts have a test of their own."""
    if not all(isinstance(each, types.SqlType) for each in overload.parameters):
        return candidates
    return [type_ for type_ in candidates if type_.kind in {each.kind for each in overload.parameters}]


def test_no_function_evaluates_an_argument_twice(session, operand_types):
    overloads = {id(each): (name, each) for name, all_ in FUNCTIONS.items() if name.isidentifier() for each in all_}
    outcomes = {
        (name, text, str(type_)): is_repeated(session, text, type_)
        for name, overload in overloads.values()
        if overload.parameters and not overload.lower.__qualname__.startswith("session_function")
        for text in calls(name, overload)
        for type_ in telling_types(overload, operand_types)
    }
    assert [case[1:] for case, outcome in outcomes.items() if outcome] == []
    bound = {name for (name, *_), outcome in outcomes.items() if outcome is not None}
    assert len(bound) > 0.9 * len({name for name, *_ in outcomes})


@pytest.mark.parametrize("text", PREDICATES)
def test_no_operator_evaluates_an_operand_twice(session, operand_types, text):
    assert {is_repeated(session, text, type_) for type_ in operand_types} - {None} == {False}


def test_planning_refuses_a_call_that_is_evaluated_twice(session):
    drawn = volatile(sql.call("random"))
    with pytest.raises(SqlError, match="would draw twice"):
        Context(session).plan(None, sql.select([sql.call("greatest", drawn, drawn)]))


@pytest.mark.parametrize(
    ("form", "start", "answer"),
    [
        ("DIV0({}, 1)", "n", 1),
        ("DIV0NULL(1, {})", "n", 1),
        ("SPLIT_PART({}, ',', 1)", "s", "a"),
        ("DECODE({}, 2, 3, 1, 1, 5)", "n", 1),
        ("CASE {} WHEN 2 THEN 3 WHEN 1 THEN 1 END", "n", 1),
        ("NULLIF({}, 'x')", "s", "a"),
        ("GREATEST({}, 0)", "n", 1),
    ],
)
def test_calls_nest_a_hundred_deep(snowpond, form, start, answer):
    for _ in range(100):
        start = form.format(start)
    assert snowpond.sql(f"SELECT {start} FROM VALUES (1, 'a') AS t (n, s)") == [(answer,)]
