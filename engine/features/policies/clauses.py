"""The policies of a table or view, as GET_DDL and DESCRIBE write them."""

from collections.abc import Iterable

from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.catalog.protection import Protection
from snowpond.engine.model.objects import AttachedPolicy, Column, Table, View
from snowpond.engine.model.policies import Policy
from snowpond.engine.syntax.names import spelled


def masking_clause(catalog: Catalog, relation: Table | View, column: Column) -> str:
    """Empty unless a policy is set on the column itself."""
    for each in relation.policies:
        if each.is_mask and each.columns[0] == column.name:
            using = f" USING {_listed(each.columns)}" if len(each.columns) > 1 else ""
            return f"WITH MASKING POLICY {_name(catalog, each)}{using}"
    return ""


def row_access_clause(catalog: Catalog, relation: Table | View) -> str:
    for each in relation.policies:
        if not each.is_mask:
            return f"WITH ROW ACCESS POLICY {_name(catalog, each)} ON {_listed(each.columns)}"
    return ""


def mask_names(catalog: Catalog, relation: Table | View) -> dict[str, str]:
    """The full name of each column's masking policy, by the column's name."""
    return {name: catalog.qualified(uses[0].policy) for name, uses in Protection.of(catalog, relation).masks.items()}


def _name(catalog: Catalog, attached: AttachedPolicy) -> str:
    policy = catalog.live(Policy, attached.policy)
    return catalog.qualified(policy) if policy else "unknown_policy"


def _listed(names: Iterable[str]) -> str:
    return f"({', '.join(map(spelled, names))})"
