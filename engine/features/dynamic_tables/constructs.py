"""Snowflake's lists of what a dynamic table's query may never have, and may have only with full refresh."""

from collections.abc import Iterator

from sqlglot import exp

from snowpond.engine.syntax.tokens import tokenize
from snowpond.engine.syntax.trees import call_name, inside_lateral

_NEVER_CALLED = frozenset({"CURRENT_USER", "CURRENT_SESSION", "CURRENT_TRANSACTION", "LAST_QUERY_ID", "RESULT_SCAN"})
_FULL_ONLY_CALLS = frozenset({"ANY_VALUE", "MEDIAN", "PERCENTILE_CONT", "PERCENTILE_DISC", "RANDOM", "UUID_STRING"})
_FULL_ONLY_NODES: dict[type[exp.Expr], str] = {
    exp.Connect: "CONNECT BY",
    exp.Cube: "CUBE",
    exp.Except: "EXCEPT or MINUS",
    exp.Exists: "a subquery outside FROM",
    exp.Fetch: "FETCH",
    exp.GroupingSets: "GROUPING SETS",
    exp.Intersect: "INTERSECT",
    exp.Limit: "LIMIT or TOP",
    exp.MatchRecognize: "MATCH_RECOGNIZE",
    exp.Rollup: "ROLLUP",
}
_HOLDERS_OF_QUERIES = (exp.From, exp.Join, exp.CTE, exp.SetOperation, exp.Subquery, exp.Lateral)


def forbidden(query: exp.Expr) -> Iterator[str]:
    for node in query.walk():
        if isinstance(node, exp.TableSample):
            yield "SAMPLE"
        elif isinstance(node, exp.HistoricalData | exp.Changes):
            yield "Time Travel or CHANGES"
        elif isinstance(node, exp.Table) and isinstance(node.this, exp.DirectoryStage):
            yield "a directory table"
        elif isinstance(node, exp.Table) and node.name.startswith("@") and not isinstance(node.this, exp.Identifier):
            yield "the files of a stage"
        elif isinstance(node, exp.Parameter) and not node.name.isdecimal():
            yield f"the session variable ${node.name}"
        elif isinstance(node, exp.CurrentUser):
            yield "CURRENT_USER"
        elif isinstance(node, exp.Anonymous) and (name := call_name(node)).startswith("SYSTEM$"):
            yield name
        elif isinstance(node, exp.Anonymous) and call_name(node) in _NEVER_CALLED:
            yield call_name(node)


def forbidden_in_block(body: str) -> Iterator[str]:
    """For a function in Snowflake Scripting, which has no one tree."""
    words = (body[token.start : token.end + 1].upper() for token in tokenize(body))
    return (word for word in words if word in _NEVER_CALLED)


def full_only(query: exp.Expr) -> Iterator[str]:
    flattened = {each.alias.upper() for each in query.find_all(exp.Lateral, exp.TableFromRows) if _is_flatten(each)}
    for node in query.walk():
        if type(node) in _FULL_ONLY_NODES:
            yield _FULL_ONLY_NODES[type(node)]
        elif isinstance(node, exp.Anonymous) and call_name(node) in _FULL_ONLY_CALLS:
            yield call_name(node)
        elif isinstance(node, exp.Pivot) and node.args.get("unpivot"):
            yield "UNPIVOT"
        elif isinstance(node, exp.Pivot) and node.find(exp.PivotAny, exp.Select):
            yield "PIVOT with no fixed list"
        elif isinstance(node, exp.Query) and node.parent and not _is_in_from(node):
            yield "a subquery outside FROM"
        elif isinstance(node, exp.Lateral | exp.TableFromRows) and not _is_flatten(node):
            yield "a table function or LATERAL other than FLATTEN"
        elif isinstance(node, exp.Column) and node.name.upper() == "SEQ" and node.table.upper() in flattened:
            yield "FLATTEN's SEQ column"
        elif isinstance(node, exp.Column) and node.name.upper() == "NEXTVAL":
            yield "a sequence"
        elif isinstance(node, exp.Join) and node.side and not _is_on_equalities(node):
            yield "an outer join on a condition other than equality"


def has_derived_key(query: exp.Expr) -> bool:
    """Whether GROUP BY, or QUALIFY ROW_NUMBER() ... = 1, makes each of its rows unique."""
    query = query.unnest()
    if group := query.args.get("group"):
        return not group.find(exp.Cube, exp.Rollup, exp.GroupingSets)
    test = query.args["qualify"].this.unnest() if query.args.get("qualify") else None
    if not (isinstance(test, exp.EQ) and isinstance(test.this, exp.Window) and test.expression.name == "1"):
        return False
    return isinstance(test.this.this, exp.Anonymous) and call_name(test.this.this) == "ROW_NUMBER"


def _is_in_from(query: exp.Expr) -> bool:
    return isinstance(query.parent, _HOLDERS_OF_QUERIES) and query.arg_key in ("this", "expression")


def _is_flatten(node: exp.Expr) -> bool:
    call = inside_lateral(node)
    return isinstance(call, exp.Anonymous) and call_name(call) == "FLATTEN"


def _is_on_equalities(join: exp.Join) -> bool:
    """A term may also be a filter on one side alone."""
    if (on := join.args.get("on")) is None:
        return True
    on = on.unnest()
    terms = list(on.flatten()) if isinstance(on, exp.And) else [on]
    others = [term for term in terms if not isinstance(term, exp.EQ | exp.NullSafeEQ)]
    return len(others) < len(terms) and all(len({c.table for c in t.find_all(exp.Column)}) <= 1 for t in others)
