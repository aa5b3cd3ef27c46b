"""The privileges that each kind of object has, from Snowflake's reference for GRANT.

A new kind of object needs a row. Some rows are for kinds that cannot be created here: scripts grant on all of them,
and on future ones, as a matter of course.
"""

from collections.abc import Mapping


def _listed(text: str, pattern: str = "{}") -> tuple[str, ...]:
    return tuple(pattern.format(each.strip()) for each in text.split(",") if each)


_POLICIES = _listed(
    "AGGREGATION, AUTHENTICATION, JOIN, MASKING, PACKAGES, PASSWORD, PRIVACY, PROJECTION, ROW ACCESS, SESSION, "
    "STORAGE LIFECYCLE",
    "{} POLICY",
)
_WRITABLE_TABLE = _listed("SELECT, APPLYBUDGET, DELETE, INSERT, REFERENCES, TRUNCATE, UPDATE")

IN_SCHEMA: Mapping[str, tuple[str, ...]] = {
    "TABLE": (*_WRITABLE_TABLE, "EVOLVE SCHEMA"),
    **dict.fromkeys(_listed("EVENT TABLE, HYBRID TABLE, ICEBERG TABLE"), _WRITABLE_TABLE),
    **dict.fromkeys(_listed("VIEW, EXTERNAL TABLE, INTERACTIVE TABLE"), ("SELECT", "REFERENCES")),
    "MATERIALIZED VIEW": ("SELECT", "APPLYBUDGET", "REFERENCES"),
    "SEMANTIC VIEW": ("SELECT", "MONITOR", "REFERENCES"),
    "DYNAMIC TABLE": ("SELECT", "MONITOR", "OPERATE"),
    "STREAM": ("SELECT",),
    "STAGE": ("READ", "USAGE", "WRITE"),
    **dict.fromkeys(_listed("GIT REPOSITORY, IMAGE REPOSITORY, WORKSPACE"), ("READ", "WRITE")),
    **dict.fromkeys(_listed("TASK, PIPE"), ("MONITOR", "APPLYBUDGET", "OPERATE")),
    **dict.fromkeys(_listed("ALERT, SERVICE"), ("MONITOR", "OPERATE")),
    **dict.fromkeys(_listed("FILE FORMAT, FUNCTION, PROCEDURE, SEQUENCE, DATA METRIC FUNCTION"), ("USAGE",)),
    **dict.fromkeys(_listed("DATASET, MODEL, NETWORK RULE, NOTEBOOK, SNAPSHOT, STREAMLIT, TYPE"), ("USAGE",)),
    "AGENT": ("USAGE", "MODIFY", "MONITOR"),
    "CORTEX SEARCH SERVICE": ("USAGE", "OPERATE"),
    "DBT PROJECT": ("USAGE", "MONITOR"),
    "SECRET": ("USAGE", "READ"),
    "CONTACT": ("APPLY", "MODIFY"),
    "TAG": ("APPLY", "READ"),
    **dict.fromkeys(_POLICIES, ("APPLY",)),
}

_GLOBAL = (
    *_listed(
        "ACCOUNT, APPLICATION, APPLICATION PACKAGE, COMPUTE POOL, DATA EXCHANGE LISTING, DATABASE, EXTERNAL VOLUME, "
        "FAILOVER GROUP, INTEGRATION, API INTEGRATION, NOTIFICATION INTEGRATION, STORAGE INTEGRATION, LISTING, "
        "EXTERNAL ACCESS INTEGRATION, SECURITY INTEGRATION, NETWORK POLICY, REPLICATION GROUP, ROLE, SHARE, USER, "
        "WAREHOUSE",
        "CREATE {}",
    ),
    *(f"APPLY {kind}" for kind in (*_POLICIES, "CONTACT", "TAG")),
    *_listed("ALERT, DATA METRIC FUNCTION, MANAGED ALERT, MANAGED TASK, TASK", "EXECUTE {}"),
    *_listed(
        "ACCOUNT SUPPORT CASES, EVENT SHARING, GRANTS, LISTING AUTO FULFILLMENT, ORGANIZATION SUPPORT CASES, "
        "SHARE TARGET, USER SUPPORT CASES, WAREHOUSES",
        "MANAGE {}",
    ),
    *_listed("LOG LEVEL, METRIC LEVEL, TRACE LEVEL, SESSION LOG LEVEL, SESSION TRACE LEVEL", "MODIFY {}"),
    *_listed(
        "MONITOR, MONITOR EXECUTION, MONITOR SECURITY, MONITOR USAGE, ATTACH POLICY, AUDIT, BIND SERVICE ENDPOINT, "
        "IMPORT SHARE, OVERRIDE SHARE RESTRICTIONS, PURCHASE DATA EXCHANGE LISTING, READ SESSION, RESOLVE ALL, "
        "USE AI FUNCTIONS, VIEW LINEAGE"
    ),
)

GRANTABLE: Mapping[str, tuple[str, ...]] = {
    "ACCOUNT": _GLOBAL,
    "DATABASE": _listed("USAGE, APPLYBUDGET, CREATE DATABASE ROLE, CREATE SCHEMA, MODIFY, MONITOR"),
    "SCHEMA": (
        *_listed("USAGE, ADD SEARCH OPTIMIZATION, APPLYBUDGET, MODIFY, MONITOR"),
        *(f"CREATE {kind}" for kind in IN_SCHEMA),
    ),
    "WAREHOUSE": _listed("USAGE, APPLYBUDGET, MODIFY, MONITOR, OPERATE"),
    "INTEGRATION": ("USAGE", "USE_ANY_ROLE"),
    **dict.fromkeys(("EXTERNAL VOLUME", "NETWORK POLICY"), ("USAGE",)),
    "RESOURCE MONITOR": ("MONITOR", "MODIFY"),
    "USER": ("MONITOR", "IMPERSONATE", "MODIFY PROGRAMMATIC AUTHENTICATION METHODS"),
    **dict.fromkeys(("ROLE", "DATABASE ROLE"), ("USAGE",)),  # to hold a role is to have USAGE on it
    **IN_SCHEMA,
}
"""What ALL stands for, by kind. The first is the one that plain use of the object needs."""

NOT_IN_BULK: Mapping[str, tuple[str, ...]] = {
    "ALL": ("MASKING POLICY", "PIPE", "TAG"),
    "FUTURE": (
        *_listed(
            "AGGREGATION, JOIN, MASKING, PACKAGES, PROJECTION, ROW ACCESS, SESSION, STORAGE LIFECYCLE", "{} POLICY"
        ),
        *_listed("IMAGE REPOSITORY, SNAPSHOT, TAG"),
    ),
}
"""The kinds that Snowflake refuses after GRANT ... ON ALL, and after ON FUTURE."""

IMPLIED_BY_GLOBAL: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "DATABASE": {"MONITOR USAGE": ("MONITOR",)},
    "WAREHOUSE": {"MANAGE WAREHOUSES": ("MODIFY", "MONITOR", "OPERATE"), "MONITOR USAGE": ("MONITOR",)},
    **{kind: {"MONITOR EXECUTION": ("MONITOR",)} for kind in ("TASK", "PIPE")},
    **{kind: {f"APPLY {kind}": ("APPLY",)} for kind in (*_POLICIES, "TAG")},
}
"""By kind: the privileges on the account that give privileges on every object of that kind."""

IMPLIED_BY_APPLICATION_ROLE: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "EVENTS": {"SNOWFLAKE.EVENTS_ADMIN": ("SELECT", "DELETE", "TRUNCATE")},
    "EVENTS_VIEW": dict.fromkeys(("SNOWFLAKE.EVENTS_ADMIN", "SNOWFLAKE.EVENTS_VIEWER"), ("SELECT",)),
}
"""By relation of SNOWFLAKE.TELEMETRY: the roles that give privileges on it."""

SYSTEM_PRIVILEGES: Mapping[str, tuple[str, ...]] = {
    "SYSADMIN": ("CREATE DATABASE", "CREATE WAREHOUSE"),
    "SECURITYADMIN": ("MANAGE GRANTS", "CREATE NETWORK POLICY"),
    "USERADMIN": ("CREATE ROLE", "CREATE USER"),
}
"""What the system roles hold on the account, for good. ACCOUNTADMIN owns it, and so holds everything."""

_USAGE_VIEWERS = {
    **dict.fromkeys(_listed("GRANTS_TO_ROLES, GRANTS_TO_USERS, LOGIN_HISTORY, ROLES, USERS"), "SECURITY_VIEWER"),
    **dict.fromkeys(
        _listed("ACCESS_HISTORY, MASKING_POLICIES, POLICY_REFERENCES, QUERY_HISTORY, ROW_ACCESS_POLICIES"),
        "GOVERNANCE_VIEWER",
    ),
    **dict.fromkeys(_listed("TAGS, TAG_REFERENCES"), "GOVERNANCE_VIEWER"),
    "COMPLETE_TASK_GRAPHS": "OBJECT_VIEWER",
}


def account_usage_privileges(view: str) -> tuple[str, str]:
    """Either opens a view of ACCOUNT_USAGE. The account keeps the grants on the database SNOWFLAKE, spelt like this."""
    role = _USAGE_VIEWERS.get(view, "USAGE_VIEWER" if view.endswith("_HISTORY") else "OBJECT_VIEWER")
    return "IMPORTED PRIVILEGES ON DATABASE SNOWFLAKE", f"USAGE ON DATABASE ROLE SNOWFLAKE.{role}"
