"""MATCH_RECOGNIZE. DuckDB works out each row's symbols, Python finds the matches, and windows over them measure."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import BIGINT, BOOLEAN, TEXT
from snowpond.engine.compiler.binder.callbacks import callback
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.clauses.row_patterns import Skip, compiled, matched_rows
from snowpond.engine.compiler.binder.expressions import bind, condition
from snowpond.engine.compiler.binder.function_table import FUNCTIONS, FunctionKind
from snowpond.engine.compiler.binder.grouping import group_key
from snowpond.engine.compiler.binder.ordering import sort_keys
from snowpond.engine.compiler.binder.scope import Entry, Scope
from snowpond.engine.compiler.binder.sources import add_aliased
from snowpond.engine.compiler.binder.split_selects import has_aggregate, split_select
from snowpond.engine.compiler.ir.bound import BoundRelation, Field
from snowpond.engine.duck import sql
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.trees import call_name, spelling

_FACTS = {
    "position": BIGINT, "number": BIGINT, "sequence": BIGINT, "symbol": TEXT, "excluded": BOOLEAN, "is_last": BOOLEAN,
}  # fmt: skip
"""The fields of a `MatchedRow`."""
_FACT_FUNCTIONS = {"MATCH_NUMBER": "number", "MATCH_SEQUENCE_NUMBER": "sequence", "CLASSIFIER": "symbol"}
_EDGES = {"FIRST": "MIN_BY", "FIRST_VALUE": "MIN_BY", "LAST": "MAX_BY", "LAST_VALUE": "MAX_BY"}
_SHOWN = {
    "ONE ROW PER MATCH": "is_last",
    "ALL ROWS PER MATCH": "number IS NOT NULL AND NOT excluded",
    "ALL ROWS PER MATCH SHOW EMPTY MATCHES": "number IS NOT NULL AND NOT excluded",
    "ALL ROWS PER MATCH OMIT EMPTY MATCHES": "symbol IS NOT NULL AND NOT excluded",
    "ALL ROWS PER MATCH WITH UNMATCHED ROWS": "NOT excluded",
}


def bind_match_recognize(node: exp.Expr, source: sql.Tree, scope: Scope) -> sql.Tree:
    """Put the result in place of the one source of `scope`, and return it as an item of FROM."""
    context, pattern, mode = scope.context, node.text("pattern"), node.text("rows") or "ONE ROW PER MATCH"
    symbols = sorted({step.symbol for step in compiled(pattern) if step.symbol})
    is_summary = mode.startswith("ONE")
    kept = [Field(e.name, e.value.type, context.unique("o"), e.quoted) for e in scope.columns if not e.hidden]
    facts = [Field(f"match {name}", type_, name, hidden=True) for name, type_ in {**_FACTS, "part": BIGINT}.items()]
    found = Call("MATCH_RECOGNIZE", scope).python(
        _find_matches, sql.template("list(symbols ORDER BY place)"), pattern, *_skip(node, symbols)
    )
    label = context.unique("w")
    joined = sql.template(
        "SELECT * FROM (SELECT part, unnest($1, recursive := true) FROM $2 GROUP BY part) AS found "
        "JOIN (SELECT * RENAME (place AS position) FROM $2) AS classified USING (part, position)",
        *(found, sql.table(label)),
    )
    classified = sql.common_table(label, _classified(node, source, kept, symbols, scope))
    own = replace(scope, sources=[], columns=[], later_aliases={})
    from_ = own.add(BoundRelation(sql.with_common_tables(joined, [classified]), [*kept, *facts]), scope.sources[0].path)
    entries = (
        [_key(each, own) for each in node.args.get("partition_by") or ()] if is_summary else own.columns[: len(kept)]
    )
    entries += [_measure(each, symbols, own, is_final=is_summary) for each in node.args.get("measures") or ()]
    if not entries:
        raise invalid("SELECT with no columns: ONE ROW PER MATCH needs PARTITION BY or MEASURES", Condition.SYNTAX)
    fields = [Field(entry.name, entry.value.type, context.unique("o"), entry.quoted) for entry in entries]
    items = [sql.alias(entry.value.exact(), field.slot) for entry, field in zip(entries, fields, strict=True)]
    items += [sql.alias(fact.read(own.sources[0].alias).tree, fact.slot) for fact in facts]
    measured = sql.aliased(split_select(sql.select(items, from_), [own.sources[0].alias], context), context.unique("s"))
    shown = sql.select([sql.column(field.slot) for field in fields], measured, sql.template(_SHOWN[mode]))
    path, scope.sources, scope.columns = scope.sources[0].path, [], []
    return add_aliased(BoundRelation(shown, fields), path, node, scope)


def _classified(node: exp.Expr, source: sql.Tree, kept: Sequence[Field], symbols: list[str], scope: Scope) -> sql.Tree:
    """The rows, each with the number of its partition, its place in that, and the symbols that it may stand for."""
    keys = [group_key(bind(each, scope), scope) for each in node.args.get("partition_by") or ()]
    order = exp.Order(expressions=sort_keys(node.args["order"], scope)) if node.args.get("order") else None
    by_keys = exp.Order(expressions=[exp.Ordered(this=key) for key in keys]) if keys else None
    tests: dict[str, sql.Tree] = dict.fromkeys(symbols, exp.true())
    for definition in node.args.get("define") or ():
        symbol = _known(Ident.of(definition.args["alias"]).text, symbols)
        tests[symbol] = condition(_in_definition(definition.this, symbol, symbols, node), scope)
        if has_aggregate(tests[symbol]):
            raise invalid(f"An aggregate in the definition of {symbol} needs a window frame", Condition.GROUPING)
    visible = (entry for entry in scope.columns if not entry.hidden)
    items = {field.slot: entry.value.exact() for field, entry in zip(kept, visible, strict=True)} | {
        "part": exp.Window(this=sql.call("dense_rank"), order=by_keys, over="OVER"),
        "place": sql.template("$1 - 1", exp.Window(this=sql.call("row_number"), partition_by=keys, order=order)),
        "symbols": sql.call("list_value", *(sql.case([(test, sql.literal(name))]) for name, test in tests.items())),
    }
    query = sql.select([sql.alias(tree, slot) for slot, tree in items.items()], source)
    return split_select(query, [scope.sources[0].alias], scope.context)


def _in_definition(node: exp.Expr, symbol: str, symbols: Collection[str], clause: exp.Expr) -> exp.Expr:
    """The condition, with the clause's partitions and order in each of its windows."""

    def over(function: exp.Expr, name: str, spec: exp.Expr | None = None) -> exp.Expr:
        arguments = [_in_definition(each, symbol, symbols, clause) for each in function.expressions]
        parts: dict[str, Any] = clause.copy().args
        call = sql.call(name, *arguments)
        return exp.Window(this=call, partition_by=parts.get("partition_by"), order=parts.get("order"), spec=spec)

    def swap(part: exp.Expr) -> exp.Expr | None:
        if (other := _predicate(part, symbols)) and other != symbol:
            raise unsupported(f"Another symbol's column ({spelling(part)}) in DEFINE")
        if other:
            return exp.Column(this=part.this.copy())
        if isinstance(part, exp.Window):
            spec = part.args.get("spec")
            is_whole = spec and spec.text("start") == spec.text("end") == "UNBOUNDED"
            if not (spec and is_whole) or part.args.get("partition_by") or part.args.get("order"):
                raise unsupported(f"A window other than the whole partition ({spelling(part)}) in DEFINE")
            return over(part.this, part.this.name, spec.copy())
        stated, name = _called(part)
        if stated == "FINAL":
            raise invalid("FINAL is allowed only in MEASURES", Condition.SYNTAX)
        if name in ("PREV", "FIRST", *_FACT_FUNCTIONS):
            raise unsupported(f"{name} in DEFINE", "Snowflake allows LAG and FIRST_VALUE there.")
        if name == "LAST" and len(part.expressions) == 1:
            return _in_definition(part.expressions[0], symbol, symbols, clause)
        is_navigation = name in ("LAG", "LEAD", "NEXT", "FIRST_VALUE", "LAST_VALUE")
        return over(part, name.replace("NEXT", "LEAD")) if is_navigation else None

    return sql.replaced(node, swap)


def _measure(node: exp.Expr, symbols: Collection[str], scope: Scope, *, is_final: bool) -> Entry:
    if not isinstance(node.this, exp.Alias):
        raise invalid(f"The measure {spelling(node.this)} needs a name", Condition.SYNTAX)
    first_word = [node.text("window_frame")] if node.args.get("window_frame") else []

    def over_match(name: str, arguments: Sequence[exp.Expr], stated: str = "") -> exp.Expr:
        """An aggregate over the rows of the match, or over those of the symbol that its arguments name."""
        named = {_predicate(column, symbols) for each in arguments for column in each.find_all(exp.Column)}
        if len(named) > 1:
            raise invalid(f"The columns in {name} must all have one symbol, or none", Condition.SYNTAX)
        symbol = next(iter(named), None)
        is_counted = exp.EQ(this=_fact("symbol"), expression=sql.literal(symbol) if symbol else _fact("symbol"))
        first, *others = (sql.replaced(each, plain) for each in arguments or [exp.Null()])
        if isinstance(first, exp.Distinct):
            first = exp.Distinct(expressions=[sql.case([(is_counted, each)]) for each in first.expressions])
        elif name in _EDGES and not others:
            others = [sql.case([(is_counted, _fact("position"))])]
        elif name in _EDGES:
            raise unsupported(f"{name} with an offset in MEASURES")
        else:
            first = sql.case([(is_counted, first)])
        window = exp.Window(this=sql.call(_EDGES.get(name, name), first, *others))
        window.set("partition_by", [_fact("part"), _fact("number")])
        window.set("order", exp.Order(expressions=[exp.Ordered(this=_fact("position"))]))
        stated = stated or (first_word.pop() if first_word else "FINAL" if is_final else "RUNNING")
        end = ("UNBOUNDED", "FOLLOWING") if stated == "FINAL" else ("CURRENT ROW", None)
        window.set(
            "spec", exp.WindowSpec(kind="ROWS", start="UNBOUNDED", start_side="PRECEDING", end=end[0], end_side=end[1])
        )
        return window

    def plain(part: exp.Expr) -> exp.Expr | None:
        if isinstance(part, exp.Column | exp.Star) and part.is_star:
            return sql.literal(1)
        if isinstance(part, exp.Anonymous) and call_name(part) in _FACT_FUNCTIONS and not part.expressions:
            return _fact(_FACT_FUNCTIONS[call_name(part)])
        return exp.Column(this=part.this.copy()) if _predicate(part, symbols) else None

    def swap(part: exp.Expr) -> exp.Expr | None:
        stated, name = _called(part)
        role = FUNCTIONS[name][0].role if name in FUNCTIONS else None
        if name in _EDGES or role is FunctionKind.AGGREGATE:
            return over_match(name, part.expressions, stated)
        if (
            stated
            or role is FunctionKind.WINDOW
            or name in ("PREV", "NEXT")
            or isinstance(part, exp.Window | exp.WithinGroup)
        ):
            raise unsupported(f"{spelling(part)} in MEASURES")
        return over_match("LAST", [part]) if _predicate(part, symbols) else plain(part)

    is_matched = exp.EQ(this=_fact("number"), expression=_fact("number"))
    name = Ident.of(node.this.args["alias"])
    measure = sql.replaced(node.this.this, swap)
    if first_word == ["FINAL"] and not is_final:
        raise invalid(f"FINAL must stand before a function, not {spelling(node.this.this)}", Condition.SYNTAX)
    return Entry(name.text, bind(sql.case([(is_matched, measure)]), scope), name.quoted)


def _called(node: exp.Expr) -> tuple[str, str]:
    """The RUNNING or FINAL before a call, and the function's name. Each is empty where there is none."""
    stated, _, name = (call_name(node) if isinstance(node, exp.Anonymous) else "").rpartition(" ")
    return stated, name


def _key(node: exp.Expr, scope: Scope) -> Entry:
    name = Ident.of(node.this) if isinstance(node, exp.Column) else Ident(spelling(node).upper())
    return Entry(name.text, bind(node, scope), name.quoted)


def _fact(name: str) -> exp.Expr:
    return exp.column(f"match {name}", quoted=True)


def _predicate(node: exp.Expr, symbols: Collection[str]) -> str | None:
    """The symbol in `symbol.column`."""
    qualifier = Ident.of(node.args["table"]).text if isinstance(node, exp.Column) and node.table else None
    return qualifier if qualifier in symbols else None


def _known(symbol: str, symbols: Collection[str]) -> str:
    if symbol not in symbols:
        raise invalid(f"The symbol {symbol} is not in the PATTERN", Condition.UNDEFINED_OBJECT)
    return symbol


def _skip(node: exp.Expr, symbols: Collection[str]) -> tuple[str, str]:
    match node.text("after").split()[3:]:
        case ["TO", "NEXT", _]:
            return "NEXT", ""
        case ["TO", edge, symbol]:
            return edge, _known(symbol if symbol in symbols else symbol.upper(), symbols)
    return "PAST", ""


@callback(
    *("VARCHAR[][]", "VARCHAR", "VARCHAR", "VARCHAR"),
    returns='STRUCT("position" BIGINT, number BIGINT, sequence BIGINT, symbol VARCHAR, excluded BOOL, is_last BOOL)[]',
)
def _find_matches(rows: list[list[str]], pattern: str, skip_to: str, symbol: str) -> list[dict[str, Any]]:
    return [row._asdict() for row in matched_rows(compiled(pattern), Skip(skip_to, symbol), rows)]
