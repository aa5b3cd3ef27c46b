"""Which roles a principal may use, and which are active. `rights.py` says what they allow."""

from collections.abc import Mapping
from functools import cached_property

from snowpond.engine.catalog.roles import AnyRole, RoleGraph
from snowpond.engine.model.identity import ACCOUNTADMIN, PUBLIC, Authority, Principal
from snowpond.engine.model.objects import DatabaseRole, Role, User


class ActiveRoles:
    """The roles of one principal, in one state of the catalog.

    Before Python 3.12 each cached property has a lock, so none may depend on one that is defined below it.
    """

    def __init__(self, graph: RoleGraph, principal: Principal, *, strict: bool) -> None:
        self.graph, self.catalog, self.principal = graph, graph.catalog, principal
        self._strict = strict

    @cached_property
    def user(self) -> User | None:
        return self.graph.named(User, self.principal.user)

    @cached_property
    def available_roles(self) -> Mapping[int, AnyRole]:
        """By id: all that the user holds, at any depth. An owner's work may use the roles below the owner."""
        if self.principal.authority is Authority.USER:
            return self.graph.inherited(self._granted_to_user())
        return self.graph.inherited(self._named(self.principal.role, PUBLIC))

    @cached_property
    def primary_role(self) -> AnyRole | None:
        """None once it has been dropped, or revoked from the user."""
        principal = self.principal
        if principal.role_database is not None:
            return self.graph.named(DatabaseRole, principal.role, principal.role_database)
        role = self.graph.named(Role, principal.role)
        is_chosen = principal.authority is Authority.USER and self.user is not None
        return None if role and is_chosen and not self.may_use(role) else role

    @cached_property
    def needs_no_grants(self) -> bool:
        """True of the server and, outside `--strict`, of ACCOUNTADMIN and of a role created on first mention."""
        role = self.primary_role
        is_lenient = not self._strict and isinstance(role, Role) and (role.name == ACCOUNTADMIN or role.implicit)
        return is_lenient or self.principal.authority is Authority.SERVER

    @cached_property
    def secondary_roles(self) -> list[AnyRole]:
        if (names := self.principal.secondary_roles) is None:
            return self._granted_to_user()
        return [role for role in self._named(*names) if self.may_use(role)]

    @cached_property
    def roles(self) -> Mapping[int, AnyRole]:
        """By id, the active roles: the primary one, the secondary ones, PUBLIC, and all below those."""
        public = self._named(PUBLIC) if self.principal.role_database is None else []
        return self.graph.inherited(filter(None, (self.primary_role, *self.secondary_roles, *public)))

    @cached_property
    def grantees(self) -> frozenset[int]:
        """The ids whose grants count. Those made to the user do so only with all secondary roles."""
        is_user_active = self.principal.secondary_roles is None
        return frozenset([*self.roles, *([self.user.id] if self.user and is_user_active else [])])

    def has_role(self, name: str) -> bool:
        """Whether the account role of this name is active."""
        return any(role.id in self.roles for role in self._named(name))

    def may_use(self, role: Role) -> bool:
        """Whether it may be made the primary role, or a secondary one."""
        return self.may_use_any_role or role.id in self.available_roles

    @property
    def may_use_any_role(self) -> bool:
        if self.principal.authority is Authority.USER:
            return not self._strict and self.user is not None and self.user.implicit
        return self.needs_no_grants

    def _granted_to_user(self) -> list[AnyRole]:
        """A user that exists only because it connected holds ACCOUNTADMIN."""
        given = self._named(PUBLIC, ACCOUNTADMIN) if self.user and self.user.implicit else self._named(PUBLIC)
        return [*given, *(self.graph.granted_to(self.user) if self.user else ())]

    def _named(self, *names: str) -> list[Role]:
        return [role for name in names if (role := self.graph.named(Role, name))]
