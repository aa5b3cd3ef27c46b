"""A session's parameters."""

from collections.abc import Mapping
from typing import Any

from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.model.objects import ACCOUNT_ID, ParameterValue
from snowpond.engine.model.parameters import PARAMETERS


class SessionParameters:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.own: Mapping[str, ParameterValue] = {}
        """Those that were set in this session."""
        self.key: frozenset[tuple[str, ParameterValue]] = frozenset()

    def __getitem__(self, name: str) -> Any:
        if name in self.own:
            return self.own[name]
        account = self._catalog.get(ACCOUNT_ID)
        return (account.parameters if account else {}).get(name, PARAMETERS[name].default)

    def set(self, values: Mapping[str, ParameterValue]) -> None:
        self.restore({**self.own, **values})

    def unset(self, *names: str) -> None:
        self.restore({name: value for name, value in self.own.items() if name not in names})

    def restore(self, own: Mapping[str, ParameterValue]) -> None:
        self.own = own
        self.key = frozenset(own.items())
