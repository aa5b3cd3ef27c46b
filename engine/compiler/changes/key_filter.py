"""Semi-join pushdown: a rule that needs only some of an input's groups should not have them all aggregated.

In `orders JOIN (SELECT customer, SUM(amount) FROM payments GROUP BY customer) USING (customer)`, a new order needs the
payments of one customer. DuckDB would sum them all, and then join.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree


@dataclass(frozen=True)
class KeyFilter:
    """Only the rows that match one of `wanted` are needed. It is a hint: an operator may give more."""

    wanted: Tree
    pairs: Sequence[tuple[Tree, Tree]]
    """An expression over the operator's columns, and the one over `wanted`, as `r`, that it has to equal."""

    @classmethod
    def of_join(cls, on: Tree, columns: Collection[str], wanted: Tree) -> "KeyFilter":
        """For the side of a join that has `columns`, where `wanted` are rows of the other."""
        pairs = []
        on = on.unnest()
        for term in on.flatten() if isinstance(on, exp.And) else [on]:
            if isinstance(term, exp.EQ | exp.NullSafeEQ):
                one, other = _plain(term.this), _plain(term.expression)
                if one and other and (_column(one) in columns) != (_column(other) in columns):
                    own, other = (one, other) if _column(one) in columns else (other, one)
                    pairs.append((own, _substituted(other, sql.column(_column(other), "r"))))
        return cls(wanted, pairs)

    @property
    def condition(self) -> Tree:
        return sql.all_of([exp.NullSafeEQ(this=sql.operand(own), expression=other) for own, other in self.pairs])

    def beneath(self, outputs: Mapping[str, Tree]) -> "KeyFilter":
        """The same filter for an operator's input, as far as it reads these outputs."""
        pairs = []
        for own, other in self.pairs:
            if (plain := _plain(own)) and (output := outputs.get(_column(plain))):
                pairs.append((_substituted(plain, output), other))
        return KeyFilter(self.wanted, pairs)


def _plain(tree: Tree) -> Tree | None:
    """A column, perhaps cast. It cannot fail, and so may be evaluated beneath a filter that guarded it."""
    tree = tree.unnest()
    if isinstance(tree, exp.Cast):
        return exp.TryCast(this=inner, to=tree.to) if (inner := _plain(tree.this)) else None
    return tree if isinstance(tree, exp.Column) else None


def _column(plain: Tree) -> str:
    return next(plain.find_all(exp.Column)).name


def _substituted(plain: Tree, value: Tree) -> Tree:
    return sql.replaced(plain, lambda node: value if isinstance(node, exp.Column) else None)
