"""Masking and row access policies. An object lists those that are set on it in its `policies`."""

from msgspec import Struct

from snowpond.engine.base.types import SqlType
from snowpond.engine.model.objects import CatalogObject


class PolicyArgument(Struct, frozen=True):
    name: str
    type: SqlType
    quoted: bool = False


class Policy(CatalogObject, frozen=True, kw_only=True):
    NAMESPACE = "POLICY"

    arguments: tuple[PolicyArgument, ...]
    returns: SqlType
    body: str
    """An expression over the arguments, as it was typed."""
    exempts_other_policies: bool = False
    """Whether another policy may take the column that this one masks as an argument."""


class MaskingPolicy(Policy, frozen=True, kw_only=True):
    """Gives the value that a query sees in place of its first argument."""

    KIND = "MASKING POLICY"


class RowAccessPolicy(Policy, frozen=True, kw_only=True):
    """Says whether a query sees a row."""

    KIND = "ROW ACCESS POLICY"
