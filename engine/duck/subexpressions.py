"""Common subexpressions: an operand that a lowering uses twice is evaluated once.

A lowering is the code that turns one of Snowflake's operators or functions into DuckDB's. Many use an operand twice:

    x LIKE ANY ('a', 'b')       becomes     x LIKE 'a' OR x LIKE 'b'

That is right for a column. But a volatile `x` would have two values, and a large one would double the statement at
each level of nesting. So lowerings are written without a thought for it, and `share_operands` mends their result.
DuckDB has no LET, but a lambda over a list of one element does the same:

    list_extract(list_transform(list_value(x), lambda shared1: shared1 LIKE 'a' OR shared1 LIKE 'b'), 1)

The lambda goes around the smallest part that holds all the uses, and the other operands stay where they are. So a
branch of CASE that is not taken is still not evaluated.

A lambda cannot reach into an aggregate or a window:

    AVG(x)                      becomes     sum(x) / count(x)

There a volatile `x` is marked as a `shared_column`, and `binder/split_selects.py` computes it in a SELECT below:

    SELECT sum(o1) / count(o1) FROM (SELECT x AS o1 FROM ...)
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

from sqlglot import exp

from snowpond.engine.duck.evaluation import (
    evaluated_parts,
    is_aggregate,
    is_costly,
    is_quantified,
    is_volatile_call,
)
from snowpond.engine.duck.trees import call, replaced

COMPUTE_APART = "Compute it in a subquery in FROM, and use the column."
"""The hint for a volatile operand that cannot be shared."""

_LARGE_NODES = 250
"""DuckDB's own elimination of common subexpressions is faster than a lambda, so smaller operands are left to it."""
_LEAVES = (exp.Column, exp.Literal, exp.Null, exp.Boolean, exp.Placeholder, exp.Identifier, exp.DataType)
_SCALARS = (exp.Anonymous, exp.Case, exp.Paren, exp.Connector, exp.Predicate)
_ids = count()


class _Step(NamedTuple):
    node: exp.Expr
    place: int
    """Which of the node's `evaluated_parts` comes next."""


Path: TypeAlias = tuple[_Step, ...]
"""The way from the root of a tree down to one use of an operand."""


class SharedColumn(NamedTuple):
    """Marks an expression whose mentions in one SELECT are to read one column."""

    id: int
    is_volatile: bool
    """If not, it is shared only for its size."""


def shared_column(tree: exp.Expr) -> exp.Expr:
    # Among the args, so that two calls of RANDOM() are unequal trees.
    marked = exp.Paren(this=tree, shared=SharedColumn(next(_ids), _varies(tree)))
    hash(marked)  # sqlglot keeps it, and would else hash each mention of each mention apart
    return marked


def shared_if_volatile(tree: exp.Expr) -> exp.Expr:
    return shared_column(tree) if _varies(tree) and not as_shared_column(tree) else tree


def as_shared_column(node: exp.Expr) -> SharedColumn | None:
    return node.args.get("shared")


def share_operands(tree: exp.Expr, operands: Iterable[exp.Expr], size: int = _LARGE_NODES) -> exp.Expr:
    """`tree`, which was built from `operands`, with each evaluated no more often than it is listed.

    That is left undone if all those that repeat are deterministic, hold no query, and have at most `size` nodes.
    """
    compound = [operand for operand in operands if not isinstance(operand, _LEAVES)]
    if not compound:
        return tree
    by_id, listed = {id(operand): operand for operand in compound}, Counter(map(id, compound))
    uses = _uses(tree, by_id)
    repeated = {key: paths for key, paths in uses.items() if len(paths) > listed[key] or any(map(_is_in_loop, paths))}
    out_of_reach = [by_id[key] for key, paths in repeated.items() if any(map(_is_out_of_reach, paths))]
    for operand in out_of_reach:
        del repeated[id(operand)]
    if any(is_costly(by_id[key], size) for key in repeated):  # the cheap ones then come along for next to nothing
        paths = [path for each in repeated.values() for path in each]
        part = _smallest_part(paths)
        shared = _in_lambda(part, [by_id[key] for key in repeated], paths)
        tree = replaced(tree, lambda node: shared if node is part else node if id(node) in by_id else None)
    columns = {id(operand): shared_if_volatile(operand) for operand in out_of_reach}
    return replaced(tree, lambda node: columns.get(id(node))) if columns else tree


def applied_to(function: exp.Expr, argument: exp.Expr) -> exp.Expr:
    """A lambda of one parameter, applied to one value."""
    return call("list_extract", call("list_transform", call("list_value", argument), function), exp.Literal.number(1))


def _varies(tree: exp.Expr) -> bool:
    """As `is_volatile`, but it trusts shared columns. To enter each mention of one could take exponential time."""
    return any(
        shared.is_volatile if (shared := as_shared_column(node)) else is_volatile_call(node)
        for node in tree.walk(prune=lambda node: as_shared_column(node) is not None)
    )


def _uses(tree: exp.Expr, operands: Collection[int]) -> Mapping[int, Sequence[Path]]:
    """Where each operand stands in `tree`, by its `id`. Operands and queries are not entered."""
    found = defaultdict[int, list[Path]](list)
    pending: list[tuple[exp.Expr, Path]] = [(tree, ())]
    while pending:
        node, path = pending.pop()
        if id(node) in operands:
            found[id(node)].append(path)
        elif not isinstance(node, (*_LEAVES, exp.Select)):
            pending += [(part, (*path, _Step(node, place))) for place, part in enumerate(evaluated_parts(node))]
    return found


def _is_out_of_reach(path: Path) -> bool:
    return any(_is_barred(step.node) for step in path)


def _is_in_loop(path: Path) -> bool:
    return len(_outside_loops(path)) < len(path)


def _outside_loops(path: Path) -> Path:
    """The start of `path`, up to the first lambda that may run for several elements."""
    for depth, (node, _) in enumerate(path[1:], 1):
        if isinstance(node, exp.Lambda):
            items = path[depth - 1].node.expressions[0]
            if not (isinstance(items, exp.Anonymous) and items.this == "list_value" and len(items.expressions) == 1):
                return path[:depth]
    return path


def _is_barred(node: exp.Expr) -> bool:
    """Whether this may neither stand in a lambda nor read its variable."""
    return (
        isinstance(node, exp.Subquery | exp.Exists | exp.Window | exp.Unnest)
        or (isinstance(node, exp.Anonymous) and node.this == "unnest")
        or "query" in node.args
        or is_quantified(node)
        or is_aggregate(node)
        or as_shared_column(node) is not None
    )


def _smallest_part(paths: Sequence[Path]) -> exp.Expr:
    """The deepest expression that all of the paths pass through."""
    part = paths[0][0].node
    for steps in zip(*map(_outside_loops, paths), strict=False):
        if isinstance(steps[0].node, _SCALARS):
            part = steps[0].node
        if len({step.place for step in steps}) > 1:
            break
    return part


def _in_lambda(body: exp.Expr, operands: Sequence[exp.Expr], paths: Sequence[Path]) -> exp.Expr:
    """`body`, reading from a lambda's variable both `operands` and whatever is barred from lambdas."""
    values = {id(operand): operand for operand in operands}
    for node in body.walk(prune=lambda node: id(node) in values or isinstance(node, exp.Lambda)):
        if _is_barred(node):
            values[id(node)] = node
    around = {id(node): node for path in paths for node, _ in path if isinstance(node, exp.Lambda)}
    taken = {parameter.name for function in around.values() for parameter in function.expressions}
    name = exp.to_identifier(next(name for number in count(1) if (name := f"shared{number}") not in taken))
    argument: exp.Expr
    reads: dict[int, exp.Expr]
    if len(values) == 1:
        argument, reads = operands[0], {id(operands[0]): exp.Column(this=name)}
    else:
        argument = call("row", *values.values())
        reads = {
            key: call("struct_extract", exp.Column(this=name), exp.Literal.number(place))
            for place, key in enumerate(values, 1)
        }

    def read(node: exp.Expr) -> exp.Expr | None:
        return node if isinstance(node, exp.Lambda) and id(node) not in around else reads.get(id(node))

    return applied_to(exp.Lambda(this=replaced(body, read), expressions=[name], colon=True), argument)
