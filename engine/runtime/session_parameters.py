"""A session's parameters."""

from collections.abc import Mapping
from typing import Any

from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.model.objects import ACCOUNT_ID, ParameterValue
from snowpond.engine.model.parameters import PARAMETERS, RUN_TIME_PARAMETERS
from snowpond.engine.runtime.environment import BindEnvironment


class SessionParameters:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.own: Mapping[str, ParameterValue] = {}
        """Those that were set in this session."""
        self.for_binding: frozenset[tuple[str, ParameterValue]] = frozenset()
        """Those of them that affect binding."""
        self._users: Mapping[str, ParameterValue] = {}

    def start_with(self, users: Mapping[str, ParameterValue]) -> None:
        """Those that are set on the user, which UNSET goes back to."""
        self._users = users
        self.set(users)

    def __getitem__(self, name: str) -> Any:
        if name in self.own:
            return self.own[name]
        return _inherited(self._catalog, name)

    def set(self, values: Mapping[str, ParameterValue]) -> None:
        self.restore({**self.own, **values})

    def unset(self, *names: str) -> None:
        self.restore({**self._users, **{name: value for name, value in self.own.items() if name not in names}})

    def restore(self, own: Mapping[str, ParameterValue]) -> None:
        self.own = own
        self.for_binding = frozenset(each for each in own.items() if each[0] not in RUN_TIME_PARAMETERS)


class BindParameters:
    """The parameters as binding sees them: only those in the plan cache's key."""

    def __init__(self, environment: BindEnvironment, catalog: Catalog) -> None:
        self._own, self._catalog = dict(environment.parameters), catalog

    def __getitem__(self, name: str) -> Any:
        assert name not in RUN_TIME_PARAMETERS, f"A cached plan would keep this value of {name}"
        return self._own[name] if name in self._own else _inherited(self._catalog, name)


def _inherited(catalog: Catalog, name: str) -> ParameterValue:
    account = catalog.get(ACCOUNT_ID)
    return (account.parameters if account else {}).get(name, PARAMETERS[name].default)
