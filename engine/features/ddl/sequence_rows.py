"""`TABLE(GETNEXTVAL(sequence))`, which gives one value to each row to its left in FROM."""

from typing import Any

from sqlglot import exp

from snowpond.engine.base.errors import unsupported
from snowpond.engine.compiler.binder.calls import apply
from snowpond.engine.compiler.binder.joins import LATERAL_REWRITES
from snowpond.engine.compiler.binder.pass_through import PassThroughColumns
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.table_functions import TableCall, table_function
from snowpond.engine.compiler.binder.terms import name_of
from snowpond.engine.compiler.ir.bound import BoundRelation, Field, literal
from snowpond.engine.duck import sql
from snowpond.engine.features.ddl.sequences import Sequence
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.trees import call_name, only

_NAME = "GETNEXTVAL"


@table_function(_NAME)
def first_in_from(call: TableCall) -> BoundRelation:
    if call.scope.sources:
        raise unsupported(f"{_NAME} in a join that is not a comma or CROSS JOIN")
    return _next_values(call)


def join_next_values(join: exp.Join, left: dict[str, Any], scope: Scope) -> sql.Tree | None:
    """A lateral join would not do: DuckDB evaluates its right side once for all rows that look alike."""
    item = join.this
    if not isinstance(item, exp.TableFromRows) or not isinstance(item.this, exp.Anonymous):
        return None
    if call_name(item.this) != _NAME or any(join.args.get(key) for key in ("on", "using", "side", "method")):
        return None
    only(item, "this", "alias")
    carried, values = PassThroughColumns(scope), _next_values(TableCall(Name.exactly(_NAME), item.this, scope))
    items = [*carried.items(), *values.tree.expressions]
    return carried.add(BoundRelation(exp.Select(expressions=items, **left), values.fields), (_NAME,), item)


def _next_values(call: TableCall) -> BoundRelation:
    name = name_of(call.nodes("SEQUENCE", required=1)["SEQUENCE"], call.scope)
    value = apply("NEXT VALUE", call.scope, literal(call.context.lookup.get(Sequence, name).id))
    field = Field("NEXTVAL", value.type, call.context.unique("o"))
    return BoundRelation(sql.select([sql.alias(value.tree, field.slot)]), [field])


LATERAL_REWRITES.add(join_next_values)
