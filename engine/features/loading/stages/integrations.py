"""An integration reaches no cloud here, but it limits the URLs that may be used with it."""

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.features.loading.stages.paths import FILE
from snowpond.engine.model.objects import Integration


def check_location(integration: Integration, url: str) -> None:
    """A `file://` URL stands in for any location."""
    if not integration.enabled:
        raise invalid(f"Integration {integration.name} is not enabled", Condition.WRONG_STATE)
    is_allowed = _is_listed(integration, "STORAGE_ALLOWED_LOCATIONS", url, default="*")
    if not url.startswith(FILE) and (not is_allowed or _is_listed(integration, "STORAGE_BLOCKED_LOCATIONS", url)):
        raise invalid(f"Location '{url}' is not allowed by integration {integration.name}", Condition.ACCESS_DENIED)


def check_origin(integration: Integration, origin: str) -> None:
    """That of a Git repository."""
    if str(integration.properties.get("API_PROVIDER")).upper() != "GIT_HTTPS_API":
        raise invalid(f"Integration {integration.name} needs API_PROVIDER = GIT_HTTPS_API", Condition.WRONG_OBJECT_TYPE)
    if not integration.enabled:
        raise invalid(f"Integration {integration.name} is not enabled", Condition.WRONG_STATE)
    is_allowed = _is_listed(integration, "API_ALLOWED_PREFIXES", origin)
    if not is_allowed or _is_listed(integration, "API_BLOCKED_PREFIXES", origin):
        raise invalid(f"Location '{origin}' is not allowed by integration {integration.name}", Condition.ACCESS_DENIED)


def _is_listed(integration: Integration, option: str, url: str, default: str | tuple[str, ...] = ()) -> bool:
    listed = integration.properties.get(option, default)
    prefixes = [listed] if isinstance(listed, str) else listed
    return "*" in prefixes or f"{url}/".startswith(tuple(prefixes))
