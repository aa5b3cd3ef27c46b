"""POLICY_REFERENCES, and the views of policies in ACCOUNT_USAGE."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import TEXT
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.catalog.protection import PolicyUse, Protection, masks_on_tag
from snowpond.engine.commands.objects.catalog_views import typed_columns
from snowpond.engine.commands.objects.properties import Tag
from snowpond.engine.commands.objects.references import referred_to
from snowpond.engine.compiler.binder.relations import system_view
from snowpond.engine.compiler.binder.table_functions import computed_table_function
from snowpond.engine.features.policies.ddl import kind_label
from snowpond.engine.model.objects import CatalogObject, Table, View
from snowpond.engine.model.policies import MaskingPolicy, Policy, RowAccessPolicy
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Row
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name

_DOMAINS = ("ACCOUNT", "INTEGRATION", "TABLE", "TAG", "USER", "VIEW")
_REFERENCE = (
    "POLICY_DB POLICY_SCHEMA POLICY_NAME POLICY_KIND REF_DATABASE_NAME REF_SCHEMA_NAME REF_ENTITY_NAME "
    "REF_ENTITY_DOMAIN REF_COLUMN_NAME REF_ARG_COLUMN_NAMES TAG_DATABASE TAG_SCHEMA TAG_NAME POLICY_STATUS"
)
_POLICY = (
    "POLICY_NAME POLICY_ID:number POLICY_SCHEMA POLICY_CATALOG POLICY_OWNER POLICY_SIGNATURE POLICY_RETURN_TYPE "
    "POLICY_BODY POLICY_COMMENT CREATED:time LAST_ALTERED:time DELETED:time"
)


@computed_table_function(
    "INFORMATION_SCHEMA.POLICY_REFERENCES",
    typed_columns(_REFERENCE),
    POLICY_NAME=TEXT,
    REF_ENTITY_NAME=TEXT,
    REF_ENTITY_DOMAIN=TEXT,
)
def policy_references(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    catalog, given = session.catalog, {name for name, value in arguments.items() if value is not None}
    if given == {"POLICY_NAME"}:
        policy = session.lookup.get(Policy, Name.parse(arguments["POLICY_NAME"]))
        found = [each for each in _uses(catalog, catalog.all(CatalogObject)) if each[1].policy.id == policy.id]
    elif given == {"REF_ENTITY_NAME", "REF_ENTITY_DOMAIN"}:
        if (domain := arguments["REF_ENTITY_DOMAIN"].upper()) not in _DOMAINS:
            raise invalid(f"REF_ENTITY_DOMAIN must be one of {', '.join(_DOMAINS)}", Condition.INVALID_ARGUMENT)
        is_account = domain == "ACCOUNT"
        found = list(_uses(catalog, [] if is_account else [referred_to(session, domain, arguments["REF_ENTITY_NAME"])]))
    else:
        message = "POLICY_REFERENCES takes the argument POLICY_NAME, or else REF_ENTITY_NAME and REF_ENTITY_DOMAIN"
        raise invalid(message, Condition.INVALID_ARGUMENT)
    return (_row(catalog, holder, use) for holder, use in found if _may_see(session, holder, use.policy))


@system_view("SNOWFLAKE.ACCOUNT_USAGE.POLICY_REFERENCES", typed_columns(f"POLICY_ID:number {_REFERENCE}"))
def all_policy_references(session: Session, database: str) -> Iterator[Row]:
    catalog = session.catalog
    return ((use.policy.id, *_row(catalog, each, use)) for each, use in _uses(catalog, catalog.all(CatalogObject)))


def _uses(catalog: Catalog, holders: Iterable[CatalogObject]) -> Iterator[tuple[CatalogObject, PolicyUse]]:
    for holder in holders:
        if isinstance(holder, Table | View) and holder.LISTED:
            yield from ((holder, use) for use in Protection.of(catalog, holder).uses)
        elif isinstance(holder, Tag):
            yield from ((holder, PolicyUse(policy, (), holder)) for policy in masks_on_tag(catalog, holder))


def _may_see(session: Session, holder: CatalogObject, policy: Policy) -> bool:
    allows = session.rights.allows
    return allows(session.catalog.account, f"APPLY {policy.KIND}") or (
        allows(policy, Privilege.APPLY) and allows(holder, Privilege.OWNERSHIP)
    )


def _row(catalog: Catalog, holder: CatalogObject, use: PolicyUse) -> Row:
    is_mask = isinstance(use.policy, MaskingPolicy)
    masked, others = (use.columns[0], use.columns[1:]) if is_mask and use.columns else (None, use.columns)
    return (
        *(*catalog.path(use.policy), kind_label(use.policy)),
        *(*catalog.path(holder), holder.phrase.replace(" ", "_")),
        masked,
        f"[ {', '.join(json.dumps(name, ensure_ascii=False) for name in others)} ]" if others else None,
        *(catalog.path(use.tag) if use.tag else (None, None, None)),
        use.status.value,
    )


def _policies(kind: type[Policy], session: Session, database: str) -> Iterator[Row]:
    for policy in session.catalog.all(kind):
        signature = json.dumps({each.name: str(each.type) for each in policy.arguments}, ensure_ascii=False)
        place = session.catalog.path(policy)[1::-1]
        definition = signature, str(policy.returns), policy.body, policy.comment
        times = policy.created_on, policy.altered_on or policy.created_on, None
        yield policy.name, policy.id, *place, policy.owner, *definition, *times


system_view("SNOWFLAKE.ACCOUNT_USAGE.MASKING_POLICIES", typed_columns(_POLICY))(partial(_policies, MaskingPolicy))
system_view("SNOWFLAKE.ACCOUNT_USAGE.ROW_ACCESS_POLICIES", typed_columns(_POLICY))(partial(_policies, RowAccessPolicy))
