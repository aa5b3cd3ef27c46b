"""Copies a dbt project's files from a stage or folder into the store, and from there into a folder for each run."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.features.loading.stages.locations import Reference
from snowpond.engine.features.loading.stages.paths import file_errors
from snowpond.engine.runtime.loopback import Address
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.scheduler.dbt.project import DbtProject, Deployment, require_dbt

PASSWORD_VARIABLE = "DBT_ENV_SECRET_SNOWPOND"
"""dbt keeps a variable with this prefix out of its output, and out of models' reach."""

_PROJECT, _PROFILES = "dbt_project.yml", "profiles.yml"
_PROFILE_FILES = ("dbt_projects_profiles.yml", _PROFILES)
_TARGET_KEYS = {
    Dialect.POSTGRES: ("type", "database", "dbname", "schema", "role", "search_path", "threads", "autocommit"),
    Dialect.SNOWFLAKE: ("type", "database", "schema", "role", "warehouse", "query_tag", "threads"),
}
_SKIPPED_FOLDERS = frozenset({"target", "logs", "venv", "node_modules"})
_MOST_FILES, _MOST_BYTES = 20_000, 50 * 2**20


def read_deployment(session: Session, source: str) -> Deployment:
    require_dbt()
    files = _copy_of_project(session, source) if source.startswith("snow://") else dict(_walk(session, source))
    if _PROJECT not in files:
        hint = "PUT it with AUTO_COMPRESS = FALSE." if f"{_PROJECT}.gz" in files else None
        raise SqlError(f"There is no {_PROJECT} at the top of '{source}'", Condition.UNDEFINED_FILE, hint=hint)
    if "env.yml" in files:
        raise unsupported("A dbt project's env.yml", "Give the variables as ENV_VARS.")
    packages = PurePosixPath(str(_load(files, _PROJECT).get("packages-install-path") or "dbt_packages"))
    for path in map(PurePosixPath, files):
        if path.name == _PROJECT and (len(path.parts) == 1 or path.parent.parent == packages):
            _check_paths(str(path), _load(files, str(path)))
    profiles = _without_connections(files, source)
    files = {name: content for name, content in files.items() if PurePosixPath(name).name not in _PROFILE_FILES}
    files[_PROFILES] = _dump(profiles)
    return Deployment(source=source, user=session.principal.user, time=session.engine.clock.now(), files=files)


def write_project(files: Mapping[str, bytes], folder: Path, listen: Callable[[Dialect], Address]) -> None:
    """Write the project into `folder`, with every target leading to the address for its adapter's protocol."""
    profiles = _load(files, _PROFILES)
    for target in _targets(profiles):
        adapter = _adapter(target)
        address, password = listen(adapter), f"{{{{ env_var('{PASSWORD_VARIABLE}') }}}}"
        target.update(type=adapter.value, host=address.host, port=address.port, user="snowpond", password=password)
        if adapter is Dialect.SNOWFLAKE:
            target.update(account="snowpond", protocol="http")
    for name, content in {**files, _PROFILES: _dump(profiles)}.items():
        with file_errors(name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def _copy_of_project(session: Session, source: str) -> dict[str, bytes]:
    name = source.removeprefix("snow://dbt/").rstrip("/").removesuffix("/versions/live")
    if source.rstrip("/") != f"snow://dbt/{name}/versions/live":
        raise unsupported(f"A dbt project FROM '{source}'", "Use a stage, or a file:// folder.")
    return dict(session.lookup.get(DbtProject, Name.parse(name)).live.files)


def _walk(session: Session, source: str) -> Iterator[tuple[str, bytes]]:
    location = Reference.parse(source if source.endswith("/") else f"{source}/").locate(session)
    present = ((name.removeprefix(location.prefix), path) for name, path in location.walk())
    size = 0
    for count, (name, path) in enumerate(((name, path) for name, path in present if _is_project_file(name)), 1):
        session.check_cancelled()
        with file_errors(name):
            if count > _MOST_FILES or (size := size + path.stat().st_size) > _MOST_BYTES:
                message = f"A dbt project can have at most {_MOST_FILES:,} files and {_MOST_BYTES >> 20} MB"
                raise invalid(message, Condition.LIMIT_EXCEEDED)
            yield name, path.read_bytes()


def _is_project_file(name: str) -> bool:
    """False for hidden files, build output, and names that only a stage can hold, such as `a/../b`."""
    parts = name.split("/")
    is_plain = all(part and not part.startswith(".") for part in parts)
    return name == ".dbtignore" or (is_plain and parts[0] not in _SKIPPED_FOLDERS)


def _check_paths(name: str, project: Mapping[str, Any]) -> None:
    """Refuse a path setting that leads outside the project, since dbt would read and write there."""
    for key, value in project.items():
        if str(key).replace("_", "-").endswith(("-path", "-paths")):
            for path in map(str, value if isinstance(value, list) else [value]):
                if path.startswith(("/", "~")) or "{" in path or ".." in PurePosixPath(path).parts:
                    raise invalid(f"{key} in {name} must be within the project: '{path}'", Condition.ACCESS_DENIED)


def _without_connections(files: Mapping[str, bytes], source: str) -> dict[str, Any]:
    name = next((name for name in _PROFILE_FILES if name in files), None)
    if name is None:
        raise invalid(f"There is no {_PROFILES} at the top of '{source}'", Condition.UNDEFINED_FILE)
    profiles = {}
    for title, profile in _load(files, name).items():
        if isinstance(profile, dict) and isinstance(outputs := profile.get("outputs"), dict):
            targets = {
                key: _only(_TARGET_KEYS[_adapter(each)], each)
                for key, each in outputs.items()
                if isinstance(each, dict)
            }
            profiles[title] = {**_only(("target",), profile), "outputs": targets}
    return profiles


def _only(keys: tuple[str, ...], mapping: Mapping[str, Any]) -> dict[str, Any]:
    return {key: mapping[key] for key in keys if key in mapping}


def _targets(profiles: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [target for profile in profiles.values() for target in profile["outputs"].values()]


def _adapter(target: Mapping[str, Any]) -> Dialect:
    return Dialect.SNOWFLAKE if target.get("type") == "snowflake" else Dialect.POSTGRES


def _load(files: Mapping[str, bytes], name: str) -> dict[str, Any]:
    import yaml

    try:
        content = yaml.safe_load(files[name])
    except (yaml.YAMLError, ValueError) as error:  # its message quotes the line, which may hold a password
        place = f" at line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise invalid(f"{name} is not valid YAML{place}", Condition.BAD_FILE_FORMAT) from None
    if not isinstance(content, dict):
        raise invalid(f"{name} must hold a YAML mapping", Condition.BAD_FILE_FORMAT)
    return content


def _dump(content: Mapping[str, Any]) -> bytes:
    import yaml

    return str(yaml.safe_dump(content, sort_keys=False)).encode()
