"""Takes a bound query apart into the operators that have delta rules.

It works on the binder's output, where views, stars and aliases are already resolved. A SELECT becomes a chain in the
order of its clauses. Column `c3` of the source `s1` is known there as `s1_c3`, so that joins need no qualifiers.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from snowpond.engine.compiler.binder.split_selects import has_aggregate, has_window, is_row_position
from snowpond.engine.compiler.changes.by_key import Group, Window
from snowpond.engine.compiler.changes.determinism import with_ties_broken
from snowpond.engine.compiler.changes.joins import Join, OuterJoin
from snowpond.engine.compiler.changes.operator import Operator
from snowpond.engine.compiler.changes.row_by_row import Filter, Lateral, Project, UnionAll, Unnest
from snowpond.engine.compiler.changes.scans import Constant
from snowpond.engine.compiler.ir.callouts import without_callouts
from snowpond.engine.compiler.ir.marks import Trait, parameter_kinds
from snowpond.engine.compiler.ir.policy_bodies import is_policy_body, outside_policies
from snowpond.engine.compiler.ir.table_scans import scanned_table
from snowpond.engine.duck import sql
from snowpond.engine.duck.evaluation import is_aggregate
from snowpond.engine.duck.marks import has_mark
from snowpond.engine.duck.sql import Tree

_CLAUSES = frozenset({"expressions", "from_", "joins", "where", "group", "having", "qualify", "distinct"})
_HARMLESS = frozenset({"with_", "order"})
_SPECIAL_JOINS = {"SEMI": "INTERSECT", "ANTI": "EXCEPT or MINUS"}
_DISTINCT_KEY = "distinct on"


class NotIncremental(Exception):
    """The query has a construct with no delta rule. The message names it."""


@dataclass
class IncrementalPlanner:
    """Makes the tree of operators for one query."""

    unique: Callable[[str], str]
    scans: Mapping[int, Operator]
    """The operator that stands for each table, by the table's id."""
    earlier: Callable[[Tree], Tree] | None = None
    """Rewrites a filter to read the clock of the old side. If given, nothing else may read the clock or be random."""
    from_nothing: Tree | None = None
    """A condition that holds if the old side has no rows at all, not even those of VALUES."""
    constructs: list[str] = field(default_factory=list)
    """The operators met so far that a stream on a view may not have, by their names in SQL."""
    _common_tables: dict[str, Operator] = field(default_factory=dict)

    def query(self, tree: Tree, *, is_outermost: bool = False) -> Operator:
        """The outermost select list may call volatile functions: its old values are stored, not computed again."""
        for clause in ("limit", "offset"):
            if tree.args.get(clause):
                raise NotIncremental("LIMIT")
        if definitions := tree.args.get("with_"):
            if any(each.args.get("recursive") for each in (definitions, *definitions.expressions)):
                raise NotIncremental("a recursive query")
            for definition in definitions.expressions:
                self._common_tables[definition.alias] = self.query(definition.this)
        if isinstance(tree, exp.Subquery):
            return self.query(tree.this, is_outermost=is_outermost)
        if (table_id := scanned_table(tree)) is not None:
            return self.scans[table_id]
        if isinstance(tree, exp.Table) and tree.name in self._common_tables:
            return self._common_tables[tree.name]
        if isinstance(tree, exp.Union) and not tree.args.get("distinct"):
            return UnionAll([self.query(branch, is_outermost=is_outermost) for branch in (tree.this, tree.expression)])
        if isinstance(tree, exp.Select):
            return self._select(tree, is_outermost)
        raise NotIncremental(tree.key.upper())

    def _select(self, select: exp.Select, is_outermost: bool) -> Operator:
        for clause in {key for key, value in select.args.items() if value} - _CLAUSES - _HARMLESS:
            raise NotIncremental(clause.upper())
        if not self._reads_tables(select):
            outputs = {name: sql.column(name) for name in select.named_selects}
            return self._constant(sql.aliased(select, "l"), outputs)
        if not select.args.get("from_"):
            raise NotIncremental("a subquery outside FROM")
        first = select.args["from_"].this
        if select.is_star and len(select.expressions) == 1 and _has_only(select, "expressions", "from_"):
            return self.query(first, is_outermost=is_outermost)
        joins = select.args.get("joins") or ()
        columns = _Columns(select, list(_items(first, joins)))
        rows = self._joined(first, joins, columns)
        parts = {name: self._expression(tree, columns) for name, tree in _parts_of(select).items()}
        rows = self._filter(rows, parts.pop("where", None))
        if any(map(_is_unnest, parts.values())):
            return self._unnest(rows, parts)
        rows, parts = self._group(rows, [self._expression(key, columns) for key in _keys_of(select)], parts)
        rows = self._filter(rows, parts.pop("having", None))
        rows, parts = self._windows(rows, parts)
        rows = self._filter(rows, parts.pop("qualify", None))
        if select.args.get("distinct"):
            return self._distinct(
                rows, {name: self._require_deterministic(tree) for name, tree in parts.items()}, select
            )
        return Project(
            rows, {name: self._require_deterministic(tree, is_stored=is_outermost) for name, tree in parts.items()}
        )

    def _joined(self, first: Tree, joins: Sequence[exp.Join], columns: "_Columns") -> Operator:
        rows = self._source(first, columns)
        for join in joins:
            rows = self._join(rows, join, columns)
        return rows

    def _source(self, item: Tree, columns: "_Columns") -> Operator:
        if bracketed := _bracketed(item):
            return self._joined(*bracketed, columns)
        if not self._reads_tables(item):
            return self._constant(item, columns.of(item))
        if not isinstance(item, exp.Table | exp.Subquery) or columns.occur_in(item):
            raise NotIncremental("a lateral subquery")
        rows = self.query(item)
        renamed = {name: sql.column(column.name) for name, column in columns.of(item).items()}
        return Project(rows, renamed | {name: sql.column(name) for name in rows.columns if name in columns.bare})

    def _constant(self, item: Tree, outputs: Mapping[str, Tree]) -> Operator:
        return Constant(self._require_deterministic(item), outputs, self.from_nothing)

    def _join(self, left: Operator, join: exp.Join, columns: "_Columns") -> Operator:
        if join.method or join.kind not in ("", "INNER", "CROSS", "OUTER"):
            raise NotIncremental(_SPECIAL_JOINS.get(join.kind) or f"{join.method} JOIN")
        item, on = join.this, join.args.get("on") or exp.true()
        if columns.occur_in(item) and not self._reads_tables(item) and not _bracketed(item):
            flattened = self._require_deterministic(columns.flattened(join, but=item.alias))
            assert isinstance(flattened, exp.Join)
            return Lateral(left, flattened, columns.of(item))
        right, on = self._source(item, columns), self._require_deterministic(self._expression(on, columns))
        if not join.side:
            return Join(left, right, on)
        self.constructs.append(f"a {join.side} OUTER JOIN")
        return OuterJoin(right, left, on, "LEFT") if join.side == "RIGHT" else OuterJoin(left, right, on, join.side)

    def _filter(self, rows: Operator, condition: Tree | None) -> Operator:
        if condition is None:
            return rows
        varying = without_callouts(condition, volatile_too=False)
        if sql.is_volatile(varying):
            raise NotIncremental("SAMPLE, or a filter that is not deterministic")
        is_timed = self.earlier and parameter_kinds(varying)
        return Filter(rows, (self.earlier(condition) if self.earlier and is_timed else condition, condition))

    def _unnest(self, rows: Operator, parts: Mapping[str, Tree]) -> Operator:
        """FLATTEN's SEQ is a row number. Any distinct numbers will do, so it gets some that stay with the rows."""
        number = sql.template("CAST(hash(_id) >> 1 AS BIGINT)")
        lists = {name: tree.expressions[0] for name, tree in parts.items() if _is_unnest(tree)}
        outputs = {name: number if has_mark(tree, Trait.INPUT_NUMBER) else tree for name, tree in parts.items()}
        outputs |= lists
        if any(has_aggregate(tree) or has_window(tree) for tree in outputs.values()):
            raise NotIncremental("a table function that reads several rows at once")
        return Unnest(
            Project(rows, {name: self._require_deterministic(tree) for name, tree in outputs.items()}), list(lists)
        )

    def _group(self, rows: Operator, keys: Sequence[Tree], parts: dict[str, Tree]) -> tuple[Operator, dict[str, Tree]]:
        """Computes the keys and aggregates, and leaves the parts to refer to them."""
        names = {key: self.unique("k") for key in keys}
        aggregates: dict[Tree, str] = {}

        def hoist(node: Tree) -> Tree | None:
            if is_policy_body(node):
                return node
            if is_aggregate(node):
                return sql.column(aggregates.setdefault(node, self.unique("a")))
            return sql.column(names[node]) if node in names else None

        hoisted = {name: sql.replaced(tree, hoist) for name, tree in parts.items()}
        if not keys and not aggregates:
            return rows, parts
        self.constructs.append("GROUP BY" if keys else "an aggregate function")
        return Group(rows, self._by_name(names), self._by_name(aggregates)), hoisted

    def _windows(self, rows: Operator, parts: dict[str, Tree]) -> tuple[Operator, dict[str, Tree]]:
        by_partition: dict[tuple[Tree, ...], dict[Tree, str]] = {}

        def hoist(node: Tree) -> Tree | None:
            if isinstance(node, exp.Select):
                return node
            if not isinstance(node, exp.Window):
                return None
            if is_row_position(node):
                raise NotIncremental("a function that numbers rows")
            windows = by_partition.setdefault(tuple(node.args.get("partition_by") or ()), {})
            return sql.column(windows.setdefault(with_ties_broken(node), self.unique("w")))

        parts = {name: sql.replaced(tree, hoist) for name, tree in parts.items()}
        for keys, windows in by_partition.items():
            self.constructs.append("a window function or QUALIFY")
            # DuckDB will not partition by an expression that can fail, so the keys become columns first.
            named = self._by_name({key: self.unique("k") for key in keys})
            rows = Project(rows, {name: sql.column(name) for name in rows.columns} | named)
            columns = [sql.column(name) for name in named]
            calls: dict[Tree, str] = {
                exp.Window(**{**each.args, "partition_by": columns}): name for each, name in windows.items()
            }
            rows = Window(rows, {self.unique("k"): column for column in columns}, self._by_name(calls))
        return rows, parts

    def _distinct(self, rows: Operator, outputs: dict[str, Tree], select: exp.Select) -> Operator:
        self.constructs.append("DISTINCT or UNION")
        keys = [outputs.pop(name) for name in list(outputs) if name.startswith(_DISTINCT_KEY)]
        if not keys:
            return Group(rows, outputs, {})
        if select.args.get("order"):
            raise NotIncremental("DISTINCT with ORDER BY")
        # Values that are compared by a key: any of those that share it will do.
        firsts = {name: sql.call("first", tree) for name, tree in outputs.items()}
        groups = Group(rows, {self.unique("k"): key for key in keys}, firsts)
        return Project(groups, {name: sql.column(name) for name in outputs})

    def _expression(self, tree: Tree, columns: "_Columns") -> Tree:
        if self._reads_tables(tree):
            raise NotIncremental("a subquery outside FROM")
        return columns.flattened(tree)

    def _by_name(self, names: Mapping[Tree, str]) -> dict[str, Tree]:
        return {name: self._require_deterministic(tree) for tree, name in names.items()}

    def _require_deterministic(self, tree: Tree, *, is_stored: bool = False) -> Tree:
        varying = without_callouts(tree, volatile_too=is_stored)
        if self.earlier and (sql.is_volatile(varying) or parameter_kinds(varying)):
            raise NotIncremental("a function that is not deterministic")
        return tree

    def _reads_tables(self, tree: Tree) -> bool:
        """A name that is unknown counts too, so that it is refused, and not taken for a constant."""
        tables = (node for node in outside_policies(tree) if isinstance(node, exp.Table))
        names = {table.name for table in tables if isinstance(table.this, exp.Identifier)}
        own = {definition.alias for definition in tree.find_all(exp.CTE)}
        return any(name in self._common_tables or name not in own for name in names)


class _Columns:
    """The columns of a SELECT's sources that it uses."""

    def __init__(self, select: exp.Select, items: Sequence[Tree]) -> None:
        self._aliases = {item.alias for item in items}
        self._used = [column for column in select.find_all(exp.Column) if column.table in self._aliases]
        self.bare = {column.name for column in select.find_all(exp.Column) if len(items) == 1 and not column.table}
        """Those of a lone source may have no qualifier."""

    def of(self, item: Tree) -> dict[str, Tree]:
        used = {f"{column.table}_{column.name}": column for column in self._used if column.table == item.alias}
        return dict(sorted(used.items()))

    def occur_in(self, tree: Tree) -> bool:
        return any(column.table in self._aliases for column in tree.find_all(exp.Column))

    def flattened(self, tree: Tree, but: str = "") -> Tree:
        def rename(node: Tree) -> Tree | None:
            is_ours = isinstance(node, exp.Column) and node.table in self._aliases and node.table != but
            return sql.column(f"{node.text('table')}_{node.name}") if is_ours else None

        return sql.replaced(tree, rename)


def _bracketed(item: Tree) -> tuple[Tree, Sequence[exp.Join]] | None:
    """The first source and the joins of `(a JOIN b)`."""
    if not isinstance(item, exp.Subquery) or item.alias or not (joins := item.this.args.get("joins")):
        return None
    first = item.this.copy()
    first.set("joins", None)
    return first, joins


def _items(first: Tree, joins: Sequence[exp.Join]) -> Iterator[Tree]:
    for item in (first, *(join.this for join in joins)):
        yield from _items(*bracketed) if (bracketed := _bracketed(item)) else [item]


def _is_unnest(tree: Tree) -> bool:
    return has_mark(tree, Trait.UNNEST)


def _has_only(select: exp.Select, *clauses: str) -> bool:
    return all(key in clauses or key in _HARMLESS for key, value in select.args.items() if value)


def _parts_of(select: exp.Select) -> dict[str, Tree]:
    """The select list by name, and the conditions by clause."""
    if not all(isinstance(item, exp.Alias) for item in select.expressions):
        raise NotIncremental("this kind of SELECT")
    conditions = {key: clause.this for key in ("where", "having", "qualify") if (clause := select.args.get(key))}
    on = select.args["distinct"].args.get("on") if select.args.get("distinct") else None
    keys = {f"{_DISTINCT_KEY} {index}": key for index, key in enumerate(on.expressions if on else ())}
    return {item.alias: item.this for item in select.expressions} | conditions | keys


def _keys_of(select: exp.Select) -> Sequence[Tree]:
    group: exp.Group | None = select.args.get("group")
    if group and (group.find(exp.Rollup, exp.Cube, exp.GroupingSets) or not group.expressions):
        raise NotIncremental("ROLLUP, CUBE or GROUPING SETS")
    return group.expressions if group else ()
