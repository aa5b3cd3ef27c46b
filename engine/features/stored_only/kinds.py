"""The table of stored-only kinds. Those that are integrations are in `features/ddl/account/integrations.py`."""

from collections.abc import Mapping
from typing import Any, ClassVar

from msgspec import field

from snowpond.engine.features.stored_only.option_types import (
    Choice,
    Credential,
    Group,
    Groups,
    Integer,
    ObjectName,
    ObjectNames,
    OptionType,
    Switch,
    Text,
    Texts,
)
from snowpond.engine.model.objects import CatalogObject, Integration, Level

_IN_SCHEMA = "created_on, name, database_name, schema_name"


class StoredOnly(CatalogObject, frozen=True, kw_only=True):
    OPTIONS: ClassVar[Mapping[str, OptionType]]
    SHOWN: ClassVar[str]
    """The columns of SHOW. One that is named after an option has its value, and `entries_in_x` the length of X."""
    DESCRIBED: ClassVar[str]
    """The columns of DESCRIBE. It has one row like SHOW's if they start with `created_on`, or else one per option."""
    COLUMN_NAMES: ClassVar[Mapping[str, str]] = {}
    """The column of each option that is shown under another name."""

    properties: Mapping[str, Any] = field(default_factory=dict)


class Secret(StoredOnly, frozen=True, kw_only=True):
    KIND = "SECRET"
    OPTIONS: ClassVar = {
        "TYPE": Choice("PASSWORD GENERIC_STRING OAUTH2 CLOUD_PROVIDER_TOKEN SYMMETRIC_KEY", required=True),
        "USERNAME": Text(),
        "API_AUTHENTICATION": ObjectName(Integration),
        "OAUTH_SCOPES": Texts(),
        "OAUTH_REFRESH_TOKEN_EXPIRY_TIME": Text(),
        "ALGORITHM": Choice("GENERIC"),
        "ENABLED": Switch(),
        **dict.fromkeys(("PASSWORD", "SECRET_STRING", "OAUTH_REFRESH_TOKEN"), Credential()),
    }
    SHOWN = "created_on, name, schema_name, database_name, owner, comment, secret_type, oauth_scopes, owner_role_type"
    DESCRIBED = (
        "created_on, name, schema_name, database_name, owner, comment, secret_type, username, "
        "oauth_access_token_expiry_time, oauth_refresh_token_expiry_time, oauth_scopes, integration_name, algorithm, "
        "key_length"
    )
    COLUMN_NAMES: ClassVar = {"TYPE": "secret_type", "API_AUTHENTICATION": "integration_name"}


class NetworkRule(StoredOnly, frozen=True, kw_only=True):
    KIND = "NETWORK RULE"
    OPTIONS: ClassVar = {
        "TYPE": Choice("IPV4 IPV6 AWSVPCEID AZURELINKID GCPPSCID HOST_PORT PRIVATE_HOST_PORT", required=True),
        "MODE": Choice("INGRESS INTERNAL_STAGE EGRESS POSTGRES_INGRESS POSTGRES_EGRESS", default="INGRESS"),
        "VALUE_LIST": Texts(default=[]),
    }
    SHOWN = f"{_IN_SCHEMA}, owner, comment, type, mode, entries_in_valuelist, owner_role_type"
    DESCRIBED = f"{_IN_SCHEMA}, owner, comment, type, mode, value_list"
    COLUMN_NAMES: ClassVar = {"VALUE_LIST": "valuelist"}


class NetworkPolicy(StoredOnly, frozen=True, kw_only=True):
    KIND = "NETWORK POLICY"
    LEVEL = Level.ACCOUNT
    OPTIONS: ClassVar = {
        **dict.fromkeys(("ALLOWED_IP_LIST", "BLOCKED_IP_LIST"), Texts()),
        **dict.fromkeys(("ALLOWED_NETWORK_RULE_LIST", "BLOCKED_NETWORK_RULE_LIST"), ObjectNames(NetworkRule)),
    }
    SHOWN = (
        "created_on, name, comment, entries_in_allowed_ip_list, entries_in_blocked_ip_list, "
        "entries_in_allowed_network_rules, entries_in_blocked_network_rules"
    )
    DESCRIBED = "name, value"
    COLUMN_NAMES: ClassVar = {
        f"{each}_NETWORK_RULE_LIST": f"{each.lower()}_network_rules" for each in ("ALLOWED", "BLOCKED")
    }


class ExternalVolume(StoredOnly, frozen=True, kw_only=True):
    KIND = "EXTERNAL VOLUME"
    LEVEL = Level.ACCOUNT
    OPTIONS: ClassVar = {"STORAGE_LOCATIONS": Groups(required=True), "ALLOW_WRITES": Switch(default=True)}
    SHOWN = "name, allow_writes, comment"
    DESCRIBED = "parent_property, property, property_type, property_value, property_default"


class SignInPolicy(StoredOnly, frozen=True, kw_only=True):
    SHOWN = f"{_IN_SCHEMA}, kind, owner, comment, owner_role_type, options"
    DESCRIBED = "property, value, default, description"

    set_on: tuple[int, ...] = ()
    """The ids of the account and the users that have it."""


class SessionPolicy(SignInPolicy, frozen=True, kw_only=True):
    KIND = "SESSION POLICY"
    OPTIONS: ClassVar = {
        "SESSION_IDLE_TIMEOUT_MINS": Integer(5, 1440, default=240),
        "SESSION_UI_IDLE_TIMEOUT_MINS": Integer(5, 1440, default=240),
        **dict.fromkeys(("SESSION_MAX_LIFESPAN_MINS", "SESSION_UI_MAX_LIFESPAN_MINS"), Integer(0, 43_200, default=0)),
        "ALLOWED_SECONDARY_ROLES": Texts(default=["ALL"]),
        "BLOCKED_SECONDARY_ROLES": Texts(default=[]),
    }


class PasswordPolicy(SignInPolicy, frozen=True, kw_only=True):
    KIND = "PASSWORD POLICY"
    OPTIONS: ClassVar = {
        "PASSWORD_MIN_LENGTH": Integer(8, 256, default=14),
        "PASSWORD_MAX_LENGTH": Integer(8, 256, default=256),
        "PASSWORD_MIN_UPPER_CASE_CHARS": Integer(0, 256, default=1),
        "PASSWORD_MIN_LOWER_CASE_CHARS": Integer(0, 256, default=1),
        "PASSWORD_MIN_NUMERIC_CHARS": Integer(0, 256, default=1),
        "PASSWORD_MIN_SPECIAL_CHARS": Integer(0, 256, default=0),
        "PASSWORD_MIN_AGE_DAYS": Integer(0, 999, default=0),
        "PASSWORD_MAX_AGE_DAYS": Integer(0, 999, default=90),
        "PASSWORD_MAX_RETRIES": Integer(1, 10, default=5),
        "PASSWORD_LOCKOUT_TIME_MINS": Integer(1, 999, default=15),
        "PASSWORD_HISTORY": Integer(0, 24, default=5),
    }


class AuthenticationPolicy(SignInPolicy, frozen=True, kw_only=True):
    KIND = "AUTHENTICATION POLICY"
    OPTIONS: ClassVar = {
        **dict.fromkeys(("AUTHENTICATION_METHODS", "CLIENT_TYPES", "SECURITY_INTEGRATIONS"), Texts(default=["ALL"])),
        "MFA_AUTHENTICATION_METHODS": Texts(),
        "MFA_ENROLLMENT": Choice("REQUIRED REQUIRED_PASSWORD_ONLY OPTIONAL"),
        **dict.fromkeys(("CLIENT_POLICY", "MFA_POLICY", "PAT_POLICY", "WORKLOAD_IDENTITY_POLICY"), Group()),
    }


SIGN_IN_POLICIES = (SessionPolicy, PasswordPolicy, AuthenticationPolicy)
STORED_ONLY = (Secret, NetworkRule, NetworkPolicy, ExternalVolume, *SIGN_IN_POLICIES)
