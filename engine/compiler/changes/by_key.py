"""The delta rules of grouping and of window functions."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.compiler.changes.key_filter import KeyFilter
from snowpond.engine.compiler.changes.operator import (
    Operator,
    SharedCtes,
    Side,
    both_sides,
    identified,
    named,
    semi_join,
)
from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree


@dataclass(eq=False)
class ByKey(Operator):
    """Rows with equal keys are computed together, so each key that was touched is computed anew."""

    input: Operator
    keys: Mapping[str, Tree]
    outputs: Mapping[str, Tree]

    @abstractmethod
    def over(self, rows: Tree) -> Tree: ...

    def rows(self, side: Side) -> Tree:
        return self.over(self.input.rows(side))

    def _touched(self, side: Side, ctes: SharedCtes) -> Tree:
        pairs = [(key, sql.column(name, "r")) for name, key in self.keys.items()]
        return self._over_keys(side, KeyFilter(self._touched_keys(ctes), pairs))

    def _over_keys(self, side: Side, keys: KeyFilter) -> Tree:
        return self.over(semi_join(self.input.rows_matching(side, keys), keys.wanted, keys.condition))

    def _touched_keys(self, ctes: SharedCtes) -> Tree:
        def query() -> Tree:
            source = sql.aliased(both_sides(self.input, ctes), "l")
            return sql.select(named(self.keys) or [exp.true()], source, distinct=exp.Distinct())

        return ctes.shared((self, "keys"), query)


@dataclass(eq=False)
class Group(ByKey):
    @property
    def columns(self) -> Sequence[str]:
        return [*self.keys, *self.outputs]

    def over(self, rows: Tree) -> Tree:
        group = exp.Group(expressions=list(self.keys.values())) if self.keys else None
        groups = sql.select([*named(self.keys), *named(self.outputs)], sql.aliased(rows, "l"), group=group)
        return identified(self._identity(), self.columns, groups)

    def rows_matching(self, side: Side, keys: KeyFilter) -> Tree:
        of_input = keys.beneath(self.keys)
        return self._over_keys(side, of_input) if of_input.pairs else self.rows(side)

    def _touched(self, side: Side, ctes: SharedCtes) -> Tree:
        if self.keys:
            return super()._touched(side, ctes)
        # With no keys there is one group, even over no rows.
        return semi_join(self.rows(side), self._touched_keys(ctes), exp.true())

    def touched_ids(self, ctes: SharedCtes) -> Tree:
        return identified(self._identity(), (), self._touched_keys(ctes))

    def _identity(self) -> Tree:
        text = "CASE WHEN typeof($1) = 'DOUBLE' AND CAST($1 AS TEXT) = '-0.0' THEN '0.0' ELSE CAST($1 AS TEXT) END"
        texts = [sql.template(text, sql.column(name)) for name in self.keys]
        return sql.call("md5", sql.call("json_array", *texts))


@dataclass(eq=False)
class Window(ByKey):
    """Window functions that share their PARTITION BY."""

    @property
    def columns(self) -> Sequence[str]:
        return [*self.input.columns, *self.outputs]

    def over(self, rows: Tree) -> Tree:
        return sql.select([exp.Star(), *named(self.outputs)], sql.aliased(rows, "l"))
