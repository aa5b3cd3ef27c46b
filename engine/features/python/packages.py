"""A routine runs on the server's own Python and packages. This compares them with what it declares."""

import re
import sys
from collections.abc import Iterator
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.base.types import TEXT
from snowpond.engine.commands.objects.catalog_views import typed_columns
from snowpond.engine.compiler.binder.function_table import session_function
from snowpond.engine.compiler.binder.relations import system_view
from snowpond.engine.features.routines.routine import Procedure, Routine
from snowpond.engine.model.results import Row
from snowpond.engine.runtime.session import Session

_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
_SNOWPARK = "snowflake-snowpark-python"
_OLDEST_MINOR_VERSION = 8


def uses_snowpark(routine: Routine) -> bool:
    assert routine.runtime
    return isinstance(routine, Procedure) or any(
        each.lower().startswith(_SNOWPARK) for each in routine.runtime.packages
    )


def check_version(session: Session, routine: Routine) -> None:
    assert routine.runtime
    version = routine.runtime.version
    if not (parts := re.fullmatch(r"3\.([0-9]{1,2})", version)) or int(parts[1]) < _OLDEST_MINOR_VERSION:
        raise invalid(f"Invalid value '{version}' for RUNTIME_VERSION of Python", Condition.INVALID_PROPERTY_VALUE)
    if version == _VERSION:
        return
    if _is_pickled(routine):
        what = f"Code that was pickled by Python {version}, while the server runs Python {_VERSION},"
        raise unsupported(what, "Run the client and the server on the same version of Python.")
    session.notice(f"On Snowflake, {routine.name} runs on Python {version}. Here it runs on Python {_VERSION}.")


def check_packages(session: Session, routine: Routine) -> None:
    assert routine.runtime
    if uses_snowpark(routine) and _installed_version(_SNOWPARK) is None:
        message = (
            f"{routine.KIND.capitalize()} {routine.name} needs {_SNOWPARK}, which snowpond's extra 'python' brings"
        )
        raise SqlError(message, Condition.UNSUPPORTED, hint="Install it: pip install 'snowpond[python]'")
    for wanted in map(_requirement, routine.runtime.packages):
        if (version := _installed_version(wanted.name)) is None:
            message = f"The package '{wanted.name}' is not installed in the server's Python"
            raise SqlError(message, Condition.UNSUPPORTED, hint=f"Install it for {sys.executable}.")
        if not wanted.specifier.contains(version, prereleases=True):
            session.notice(f"On Snowflake, {routine.name} gets {wanted}. Here it gets version {version}.")


@system_view("INFORMATION_SCHEMA.PACKAGES", typed_columns("PACKAGE_NAME VERSION LANGUAGE RUNTIME_VERSION"))
def installed_packages(session: Session, database: str) -> Iterator[Row]:
    versions = {canonicalize_name(each.name): each.version for each in metadata.distributions()}
    return ((name, version, "python", _VERSION) for name, version in sorted(versions.items()))


@session_function("SYSTEM$GET_DEFAULT_PYTHON_ARTIFACT_REPOSITORY", TEXT, TEXT, TEXT, returns=TEXT)
def default_artifact_repository(
    session: Session, version: str | None, level: object = None, name: object = None, /
) -> None:
    """None can be set."""


def _is_pickled(routine: Routine) -> bool:
    """Snowpark's client puts a pickle, which holds bytecode, in the body or else in a staged module."""
    assert routine.runtime
    return "pickle.loads(bytes.fromhex(" in routine.body or routine.runtime.handler.startswith("udf_py_")


def _requirement(text: str) -> Requirement:
    try:
        return Requirement(text)
    except InvalidRequirement:
        raise invalid(f"Invalid package '{text}' in PACKAGES", Condition.INVALID_PROPERTY_VALUE) from None


def _installed_version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
