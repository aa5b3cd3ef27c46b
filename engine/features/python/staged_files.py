"""The staged files that a routine reads: its IMPORTS, and those that it opens with SnowflakeFile."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.features.loading.stages.files import not_found
from snowpond.engine.features.loading.stages.locations import Location, Reference
from snowpond.engine.features.loading.stages.scoped_urls import scoped_location
from snowpond.engine.features.loading.stages.stage import Stage
from snowpond.engine.features.routines.routine import Routine
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name


def qualified_imports(session: Session, imports: Sequence[str]) -> tuple[str, ...]:
    """With each stage's full name, so that an import means the same file to every caller."""
    names = [PurePosixPath(each).name for each in imports]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise invalid(f"IMPORTS has two files that are named '{repeated}'", Condition.INVALID_PROPERTY_VALUE)
    locations = [_reference(each).locate(session) for each in imports]
    return tuple(
        f"@{Name.exactly(*session.catalog.path(found.owner))}/{_reference(text).path}"
        if isinstance(found.owner, Stage)
        else text
        for text, found in zip(imports, locations, strict=True)
    )


def imported_files(session: Session, routine: Routine) -> dict[str, str]:
    """The path of each file, by its name."""
    assert routine.runtime
    return {PurePosixPath(each).name: staged_path(session, routine, each) for each in routine.runtime.imports}


def staged_path(session: Session, routine: Routine, text: str) -> str:
    """`text` is a scoped URL, or else names a file that the routine's owner may read."""
    if text.startswith("https://"):
        return _path(scoped_location(session, text))
    return _path(_reference(text).locate(session, session.lookup.beside(routine)))


def _reference(text: str) -> Reference:
    if not text.startswith("@"):
        raise invalid(f"Expected a staged file such as @my_stage/file, but got '{text[:80]}'", Condition.SYNTAX)
    return Reference.parse(text)


def _path(location: Location) -> str:
    for _, path in location.find([location.prefix]):
        return str(path)
    raise not_found(location, location.prefix)
