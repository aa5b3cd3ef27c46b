"""Functions and procedures."""

from collections.abc import Sequence

from snowpond.engine.features.postgres.pg_catalog.contents.built_in import LANGUAGES
from snowpond.engine.features.postgres.pg_catalog.contents.registry import CatalogRows, ObjectEntry, for_each
from snowpond.engine.features.postgres.pg_catalog.schema.names import quoted, shown
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType, pg_type, standing_for
from snowpond.engine.features.routines.routine import Argument, Procedure, Routine


def result_of(routine: Routine) -> PgType:
    return standing_for(routine.returns) if routine.returns else pg_type("record")


@for_each("pg_proc", Routine)
def routines(entry: ObjectEntry[Routine]) -> CatalogRows:
    routine = entry.target
    everything = (*routine.arguments, *routine.columns)
    modes = ["b" if each.output else "i" for each in routine.arguments] + ["t"] * len(routine.columns)
    is_plain = set(modes) <= {"i"}
    yield {
        "oid": entry.oid,
        "proname": entry.name,
        "pronamespace": entry.schema_oid,
        "proowner": entry.owner_oid,
        "prolang": LANGUAGES.get(routine.language),
        "prokind": "p" if isinstance(routine, Procedure) else "f",
        "proisstrict": routine.strict,
        "proretset": routine.returns is None,
        "provolatile": routine.volatility[0].lower(),
        "proparallel": "u",
        "pronargs": len(routine.arguments),
        "pronargdefaults": sum(each.default is not None for each in routine.arguments),
        "prorettype": result_of(routine).oid,
        "proargtypes": [standing_for(each.type).oid for each in routine.arguments],
        "proallargtypes": None if is_plain else [standing_for(each.type).oid for each in everything],
        "proargmodes": None if is_plain else modes,
        "proargnames": [shown(each) for each in everything] or None,
        "prosrc": routine.body,
        "_arguments": _listed(routine.arguments),
        "_result": result_of(routine).spelling if routine.returns else f"TABLE({_listed(routine.columns)})",
    }


def _listed(arguments: Sequence[Argument]) -> str:
    return ", ".join(f"{quoted(shown(each))} {standing_for(each.type).spelling}" for each in arguments)
