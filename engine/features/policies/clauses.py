"""The policies of a table or view, as GET_DDL and DESCRIBE write them."""

from collections.abc import Iterable

from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.catalog.protection import Protection
from snowpond.engine.model.objects import AttachedPolicy, Column, Table, View
from snowpond.engine.model.policies import Policy
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.runtime.rights import Rights
from snowpond.engine.syntax.names import spelled


def masking_clause(rights: Rights, relation: Table | View, column: Column) -> str:
    """Empty unless a policy is set on the column itself."""
    for each in relation.policies:
        if each.is_mask and each.columns[0] == column.name:
            using = f" USING {_listed(each.columns)}" if len(each.columns) > 1 else ""
            return f"WITH MASKING POLICY {_name(rights, each)}{using}"
    return ""


def row_access_clause(rights: Rights, relation: Table | View) -> str:
    for each in relation.policies:
        if not each.is_mask:
            return f"WITH ROW ACCESS POLICY {_name(rights, each)} ON {_listed(each.columns)}"
    return ""


def mask_names(catalog: Catalog, relation: Table | View) -> dict[str, str]:
    """The full name of each column's masking policy, by the column's name."""
    return {name: catalog.qualified(uses[0].policy) for name, uses in Protection.of(catalog, relation).masks.items()}


def _name(rights: Rights, attached: AttachedPolicy) -> str:
    """A role that could not set the policy gets a placeholder, with which the DDL fails to run."""
    policy = rights.catalog.live(Policy, attached.policy)
    return rights.catalog.qualified(policy) if policy and rights.allows(policy, Privilege.APPLY) else "#UNKNOWN_POLICY"


def _listed(names: Iterable[str]) -> str:
    return f"({', '.join(map(spelled, names))})"
