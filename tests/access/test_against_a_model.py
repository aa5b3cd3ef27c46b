"""Random roles, grants and revokes: each decision must be that of a small model of Snowflake's rules."""

import random
from dataclasses import dataclass, replace

import pytest

from snowpond import Error, Snowpond

ROLES = ["R0", "R1", "R2", "R3", "R4"]
CONTAINERS = ["DATABASE D", "SCHEMA D.S"]
TABLES = ["TABLE D.S.T0", "TABLE D.S.T1"]
USES = {"SELECT": "SELECT n FROM {}", "INSERT": "INSERT INTO {} VALUES (1)", "TRUNCATE": "TRUNCATE {}"}
OK, HIDDEN, DENIED = "ok", "does not exist or not authorized", "Insufficient privileges"
DEPENDENT, CYCLE = "dependent grants", "cycle"


@dataclass(frozen=True)
class Grant:
    on: str
    privilege: str
    to: str
    by: str
    option: bool


class Model:
    def __init__(self):
        self.holds = set()
        self.grants = []
        self.owner = dict.fromkeys(CONTAINERS + TABLES, "ACCOUNTADMIN")

    def below(self, role):
        return {role}.union(*(self.below(junior) for senior, junior in self.holds if senior == role))

    def privileges(self, role, on):
        active = self.below(role) | {"PUBLIC"}
        return (
            set(USES)
            if self.owner[on] in active
            else {g.privilege for g in self.grants if g.on == on and g.to in active}
        )

    def sees(self, role, table):
        return all(self.privileges(role, each) for each in (*CONTAINERS, table))

    def use(self, role, table, privilege):
        return HIDDEN if not self.sees(role, table) else OK if privilege in self.privileges(role, table) else DENIED

    def grant(self, role, on, privilege, to, option):
        active = self.below(role) | {"PUBLIC"}
        if role != "ACCOUNTADMIN" and not self.sees(role, on):
            return HIDDEN
        passers = [g.to for g in self.grants if (g.on, g.privilege) == (on, privilege) and g.option and g.to in active]
        if self.owner[on] not in active and not passers and role != "ACCOUNTADMIN":
            return DENIED
        new = Grant(
            on, privilege, to, passers[0] if passers and self.owner[on] not in active else self.owner[on], option
        )
        if option:
            self.grants = [new if g == replace(new, option=False) else g for g in self.grants]
        if not {new, replace(new, option=True)} & set(self.grants):
            self.grants.append(new)
        return OK

    def revoke(self, on, privilege, to, cascade):
        kept = [g for g in self.grants if (g.on, g.privilege, g.to) != (on, privilege, to)]
        sound = {g for g in kept if g.by == self.owner[g.on]}
        for _ in ROLES + ROLES:
            options = {(g.on, g.privilege, g.to) for g in sound if g.option}
            sound |= {g for g in kept if (g.on, g.privilege, g.by) in options}
        if len(sound) < len(kept) and not cascade:
            return DEPENDENT
        self.grants = [g for g in kept if g in sound]
        return OK

    def transfer(self, on, to, copies):
        self.owner[on] = to
        moved = (replace(g, by=to) if g.on == on else g for g in self.grants if copies or g.on != on)
        self.grants = list(dict.fromkeys(moved))
        return OK

    def grant_role(self, junior, senior):
        if senior in self.below(junior):
            return CYCLE
        self.holds.add((senior, junior))
        return OK


def draw(model, dice):
    """A role, a statement for it to run, and the model's verdict."""
    role, other, table = dice.choice(ROLES), dice.choice(ROLES), dice.choice(TABLES)
    on, privilege = (table, dice.choice(list(USES))) if dice.random() < 0.8 else (dice.choice(CONTAINERS), "USAGE")
    to, flag = dice.choice([*ROLES, *ROLES, "PUBLIC"]), dice.random() < 0.6
    match dice.choices(["use", "grant", "revoke", "transfer", "grant role", "revoke role"], [10, 10, 4, 1, 2, 1])[0]:
        case "use":
            privilege = dice.choice(list(USES))
            return role, USES[privilege].format(table.split()[1]), model.use(role, table, privilege)
        case "grant":
            role = role if on == table and dice.random() < 0.6 else "ACCOUNTADMIN"
            text = f"GRANT {privilege} ON {on} TO ROLE {to}{' WITH GRANT OPTION' * flag}"
            return role, text, model.grant(role, on, privilege, to, flag)
        case "revoke":
            if model.grants and dice.random() < 0.8:
                old = dice.choice(model.grants)
                on, privilege, to = old.on, old.privilege, old.to
            text = f"REVOKE {privilege} ON {on} FROM ROLE {to}{' CASCADE' * flag}"
            return "ACCOUNTADMIN", text, model.revoke(on, privilege, to, flag)
        case "transfer":
            text = f"GRANT OWNERSHIP ON {table} TO ROLE {role} {'COPY' if flag else 'REVOKE'} CURRENT GRANTS"
            return "ACCOUNTADMIN", text, model.transfer(table, role, flag)
        case "grant role":
            return "ACCOUNTADMIN", f"GRANT ROLE {role} TO ROLE {other}", model.grant_role(role, other)
        case _:
            model.holds.discard((other, role))
            return "ACCOUNTADMIN", f"REVOKE ROLE {role} FROM ROLE {other}", OK


@pytest.mark.parametrize("seed", range(4))
def test_each_decision_is_the_models(seed):
    model, dice, verdicts = Model(), random.Random(seed), set()
    with Snowpond() as pond:
        pond.sql("CREATE DATABASE d; CREATE SCHEMA s; CREATE TABLE t0 (n INT); CREATE TABLE t1 (n INT)")
        pond.sql("GRANT USAGE ON WAREHOUSE compute_wh TO ROLE public")
        pond.sql("; ".join(f"CREATE ROLE {role}" for role in ROLES))
        for container in CONTAINERS:
            for role in ROLES[:3]:
                pond.sql(f"GRANT USAGE ON {container} TO ROLE {role}")
                model.grant("ACCOUNTADMIN", container, "USAGE", role, option=False)
        for _ in range(250):
            role, text, verdict = draw(model, dice)
            verdicts.add(verdict)
            if verdict == OK:
                pond.sql(f"USE ROLE {role}; {text}")
            else:
                with pytest.raises(Error, match=verdict):
                    pond.sql(f"USE ROLE {role}; {text}")
            if role != "ACCOUNTADMIN":
                shown = [f"TABLE D.S.{row[1]}" for row in pond.sql("SHOW TABLES IN ACCOUNT")]
                assert shown == [table for table in TABLES if model.sees(role, table)], text
    assert verdicts >= {OK, HIDDEN, DENIED}
