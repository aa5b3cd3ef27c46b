"""`*` and `t.*`, with ILIKE, EXCLUDE, REPLACE and RENAME."""

from collections.abc import Sequence

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.regex import matches_ilike
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scope import Entry, Scope
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.trees import only, spelling


def is_star(node: exp.Expr) -> bool:
    return isinstance(node, exp.Star) or (isinstance(node, exp.Column) and isinstance(node.this, exp.Star))


def expand_star(node: exp.Expr, scope: Scope) -> list[Entry]:
    if isinstance(node, exp.Column):
        star, visible = node.this, scope.source([Ident.of(part) for part in node.parts[:-1]]).entries
    else:
        star, visible = node, scope.columns
    only(star, "ilike", "except_", "replace", "rename")
    entries = [entry for entry in visible if not entry.hidden]
    if pattern := star.args.get("ilike"):
        if star.args.get("except_"):
            raise invalid("A star cannot have both ILIKE and EXCLUDE", Condition.SYNTAX)
        entries = [entry for entry in entries if matches_ilike(pattern.name, entry.name)]
    if excluded := _positions(star.args.get("except_") or (), entries, "EXCLUDE", scope):
        entries = [entry for index, entry in enumerate(entries) if index not in excluded]
    replacements, renamings = (_aliases(star, clause) for clause in ("replace", "rename"))
    replaced = _positions([each.args["alias"] for each in replacements], entries, "REPLACE", scope)
    for index, each in zip(replaced, replacements, strict=True):
        entries[index] = replace(entries[index], value=bind(each.this, scope))
    renamed = _positions([each.this for each in renamings], entries, "RENAME", scope)
    for index, each in zip(renamed, renamings, strict=True):
        name = Ident.of(each.args["alias"])
        entries[index] = replace(entries[index], name=name.text, quoted=name.quoted)
        scope.aliases.append(entries[index])
    return entries


def _aliases(star: exp.Expr, clause: str) -> list[exp.Expr]:
    nodes = star.args.get(clause) or []
    for node in nodes:
        if not isinstance(node, exp.Alias):
            raise invalid(f"Expected AS and a name after {spelling(node)} in {clause.upper()}", Condition.SYNTAX)
    return nodes


def _positions(names: Sequence[exp.Expr], entries: list[Entry], clause: str, scope: Scope) -> list[int]:
    positions: list[int] = []
    for node in names:
        if not isinstance(node, exp.Column | exp.Identifier) or node.args.get("table"):
            raise invalid(f"{clause} takes unqualified column names, not {spelling(node)}", Condition.SYNTAX)
        name = Name((Ident.of(node.this if isinstance(node, exp.Column) else node),))
        found = Scope(scope.context, columns=entries).get(name)
        position = next(index for index, entry in enumerate(entries) if entry is found)
        if position in positions:
            raise invalid(f"Duplicate column name '{name}' in {clause}", Condition.DUPLICATE_COLUMN)
        positions.append(position)
    return positions
