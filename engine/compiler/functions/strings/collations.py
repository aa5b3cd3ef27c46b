"""COLLATE and COLLATION, and the comparison of collated strings."""

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import TEXT, Kind
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.conversions.collation import collation_named
from snowpond.engine.compiler.conversions.comparing import comparison_key
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.marks import Trait
from snowpond.engine.duck import sql
from snowpond.engine.duck.marks import marked


@function("COLLATE", TEXT)
def collate(call: Call, text: BoundExpr, specification: BoundExpr) -> BoundExpr:
    if not isinstance(specification.literal, str):
        raise invalid("The collation specification must be a string literal", Condition.INVALID_ARGUMENT)
    collation_named(specification.literal)
    tree = marked(exp.Paren(this=text.tree), Trait.EXPLICIT_COLLATION)
    return BoundExpr(tree, replace(text.type, collation=specification.literal))


@function("COLLATION", TEXT)
def collation(call: Call, text: BoundExpr) -> BoundExpr:
    return BoundExpr(sql.cast(sql.literal(text.type.collation.lower() or None), TEXT), TEXT)


@comparison_key(Kind.TEXT)
def collation_key(value: BoundExpr, ordered: bool) -> sql.Tree:
    return collation_named(value.type.collation).key(value.tree) if value.type.collation else value.tree
