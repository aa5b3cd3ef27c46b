"""What SQL means must not depend on the order in which modules are imported."""

import inspect
import itertools

import pytest

from snowpond.engine.base import rule_order
from snowpond.engine.base.definitions import load_definitions
from snowpond.engine.base.rule_order import RuleChain
from snowpond.engine.base.types import Kind, SqlType
from snowpond.engine.compiler.binder.function_table import FUNCTIONS


def first(): ...
def second(): ...
def general(): ...


@pytest.mark.parametrize("added", list(itertools.permutations([first, second, general])))
def test_a_chain_keeps_the_listed_order(added):
    chain = RuleChain(("first", "second"))
    for rule in added:
        (chain.set_general if rule is general else chain.add)(rule)
    assert list(chain) == [first, second, general]


def test_a_rule_without_a_place_is_refused():
    chain = RuleChain(("first",))
    chain.set_general(general)
    with pytest.raises(ValueError, match=f"Give second its place in {rule_order.__name__}"):
        chain.add(second)
    with pytest.raises(ValueError, match="second competes with general"):
        chain.set_general(second)


def takes(overload, count):
    try:
        overload.signature.bind(*range(count))
    except TypeError:
        return False
    return True


def test_overloads_that_could_take_the_same_call_stand_in_one_module():
    for part in ("engine", "scheduler", "proxy"):
        load_definitions(f"snowpond.{part}")
    for (name, overloads), count in itertools.product(FUNCTIONS.items(), range(9)):
        fitting = [each for each in overloads if takes(each, count)]
        guarded = [each for each in fitting if each.when]
        assert len(modules(each for each in fitting if not each.when)) <= 1, name
        for types in itertools.product(map(SqlType, Kind), repeat=count) if len(modules(guarded)) > 1 else ():
            assert len(modules(each for each in guarded if each.when(*types))) <= 1, (name, types)


def modules(overloads):
    return {inspect.getmodule(each.signature_of or each.lower) for each in overloads}
