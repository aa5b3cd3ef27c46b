"""Finding one string in another: POSITION, CONTAINS and their kin, and LIKE with ANY, ALL and ESCAPE."""

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import BIGINT, BOOLEAN, MAX_TEXT_LENGTH, TEXT
from snowpond.engine.compiler.binder.calls import Call, apply
from snowpond.engine.compiler.binder.expressions import bind, expression_rule
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.binder.predicates import negated
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.functions.strings.operands import STRING, bytewise, clamped, collation
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.syntax.trees import only

_TESTS = {"CONTAINS": "contains", "STARTSWITH": "starts_with", "ENDSWITH": "ends_with"}


@function("CONTAINS, STARTSWITH, ENDSWITH", STRING)
@bytewise
def contains(call: Call, text: BoundExpr, part: BoundExpr) -> BoundExpr:
    return BoundExpr(sql.call(_TESTS[call.name], *_folded(call, text, part)), BOOLEAN)


@function("POSITION, CHARINDEX", STRING, STRING, BIGINT)
@bytewise
def position(call: Call, part: BoundExpr, text: BoundExpr, start: BoundExpr | None = None) -> BoundExpr:
    if start is None:
        return BoundExpr(sql.call("instr", *_folded(call, text, part)), BIGINT)
    later = "CASE instr(substr($1, $3), $2) WHEN 0 THEN 0 ELSE instr(substr($1, $3), $2) + $3 - 1 END"
    return BoundExpr(sql.template(later, *_folded(call, text, part), clamped(start, 1, MAX_TEXT_LENGTH).tree), BIGINT)


@function("LIKE, ILIKE", TEXT)
def like(call: Call, subject: BoundExpr, pattern: BoundExpr, escape: BoundExpr | None = None) -> BoundExpr:
    operands = _folded(call, subject, pattern)
    character = call.constant(escape) if escape else None
    if character is None:
        return BoundExpr(sql.template(f"$1 {call.name} $2", *operands), BOOLEAN)
    if len(character) != 1:
        raise invalid(f"Invalid value ['{character}'] for parameter 'escape'", Condition.INVALID_ARGUMENT)
    character = character.lower() if collation(subject, pattern).ignores_case else character
    return BoundExpr(sql.call(f"{call.name.lower()}_escape", *operands, character), BOOLEAN)


@expression_rule(exp.Like, exp.ILike, exp.Escape)
def bind_like(node: exp.Expr, scope: Scope) -> BoundExpr | None:
    escape = [bind(node.expression, scope)] if isinstance(node, exp.Escape) else []
    node = node.this if escape else node
    if not isinstance(node, exp.Like | exp.ILike):
        return None
    only(node, "this", "expression", "negate")
    if node.args.get("negate") and isinstance(node.expression, exp.Any | exp.All):
        raise unsupported("NOT LIKE with ANY or ALL", "Put NOT before the whole condition.")
    subject = bind(node.this, scope)
    tests = [apply(node.key.upper(), scope, subject, pattern, *escape).tree for pattern in _patterns(node.expression)]
    tree = sql.all_of(tests) if isinstance(node.expression, exp.All) else sql.any_of(tests)
    return BoundExpr(negated(tree, scope) if node.args.get("negate") else tree, BOOLEAN)


def _patterns(node: exp.Expr) -> list[exp.Expr]:
    if not isinstance(node, exp.Any | exp.All):
        return [node]
    if isinstance(node.this, exp.Select | exp.SetOperation):  # as on Snowflake, it may give only one row
        return [exp.Subquery(this=node.this.copy())]
    return node.this.expressions if isinstance(node.this, exp.Tuple) else [node.this]


def _folded(call: Call, *values: BoundExpr) -> list[sql.Tree]:
    rules = collation(*values)
    return [rules.folded(value.tree, call.name) for value in values]
