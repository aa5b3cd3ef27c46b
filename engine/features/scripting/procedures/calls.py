"""CALL, of a stored, anonymous, nested or system procedure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.base.types import NULL, SqlType, Value
from snowpond.engine.commands.objects.creating import Header
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.function_table import FUNCTIONS
from snowpond.engine.compiler.binder.planning import evaluate, planned
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.routines.defining import Declaration
from snowpond.engine.features.routines.overloads import choose, overloads
from snowpond.engine.features.routines.routine import Procedure, language_of
from snowpond.engine.features.scripting.arguments import read_call
from snowpond.engine.features.scripting.blocks.frames import Frame, LocalProcedure, Variable
from snowpond.engine.features.scripting.blocks.interpreter import run_block
from snowpond.engine.features.scripting.procedures.invoking import answer, invoke, table_of
from snowpond.engine.features.scripting.values import convert, single
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result, ResultColumn
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Description, Statement, pre_parser, statement
from snowpond.engine.runtime.plans import Plan, Provider
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader

_BESIDE_CTE = "A common table expression beside an anonymous procedure"


class BoundCall(NamedTuple):
    procedure: Procedure
    arguments: Sequence[tuple[Provider, SqlType]]
    written: Sequence[exp.Expr | None]

    @classmethod
    def of(cls, candidates: Sequence[Procedure], call: exp.Anonymous, context: Context) -> "BoundCall":
        choice = choose(candidates, call.expressions, Scope(context))
        arguments = [(context.deferred(value, "CALL"), value.type) for value in choice.values]
        return cls(choice.routine, arguments, choice.nodes)

    def run(self, session: Session, binds: Binds) -> Result:
        outputs = self._outputs(binds)
        variables = [
            Variable(convert(session, Value(provide(session, binds), type_), declared.type))
            for (provide, type_), declared in zip(self.arguments, self.procedure.arguments, strict=True)
        ]
        result = invoke(session, self.procedure, variables)
        for place, target in outputs.items():
            target.assign(session, variables[place].value)
        return result

    def _outputs(self, binds: Binds) -> dict[int, Variable]:
        """The caller's variable for each OUT argument, by the argument's place."""
        outputs: dict[int, Variable] = {}
        for place, (declared, node) in enumerate(zip(self.procedure.arguments, self.written, strict=True)):
            if not declared.output:
                continue
            if not (isinstance(node, exp.Placeholder) and isinstance(binds.named, Frame)):
                raise invalid(
                    f"The OUT argument {declared.name} needs a Scripting variable", Condition.INVALID_ARGUMENT
                )
            target = binds.named.holder(node.name.upper(), Variable)
            if any(target is other for other in outputs.values()):
                raise invalid(f"The variable {node.name} is given for two OUT arguments", Condition.INVALID_ARGUMENT)
            outputs[place] = target
        return outputs


@dataclass(frozen=True)
class CallProcedure(Statement):
    CHECKS = Checks.PLAN

    name: Name
    call: exp.Anonymous

    statement_kind = StatementKind(Verb.CALL)

    def run(self, session: Session, binds: Binds) -> Result:
        frame = binds.named if isinstance(binds.named, Frame) and len(self.name.parts) == 1 else Frame()
        if isinstance(local := frame.find(self.name.last.text), LocalProcedure):
            return self._run_nested(session, local, replace(binds, bare_names=True))
        return self.plan(session, binds).body.run(session, binds)

    def describe(self, session: Session, binds: Binds) -> Description:
        plan = self.plan(session, binds)
        procedure = plan.body.procedure
        columns = table_of(procedure) or [ResultColumn(procedure.name, procedure.returns or NULL, procedure.quoted)]
        return Description(columns, plan.inferred_types)

    def plan(self, session: Session, binds: Binds) -> Plan[BoundCall]:
        def make(context: Context) -> Plan[BoundCall]:
            call = BoundCall.of(self.candidates(context), self.call, context)
            context.authorize(call.procedure, Privilege.USAGE)
            return context.plan(call, sql.literal(None))

        return planned(session, binds, self.text, make)

    def candidates(self, context: Context) -> Sequence[Procedure]:
        if found := overloads(context.lookup, Procedure, self.name):
            return found
        if self.name.last.text.startswith("SYSTEM$") or (
            len(self.name.parts) > 2 and self.name.parts[0].text == "SNOWFLAKE"
        ):
            raise unsupported(f"The procedure {self.name}")
        message = f"Unknown procedure {self.name}: it does not exist or not authorized."
        raise SqlError(message, Condition.UNKNOWN_FUNCTION, hint=context.lookup.missing_grant(Procedure, self.name))

    def _run_nested(self, session: Session, local: LocalProcedure, binds: Binds) -> Result:
        declaration, nodes = local.declaration, self.call.expressions
        if len(nodes) != len(declaration.parameters) or any(isinstance(node, exp.Kwarg) for node in nodes):
            message = f"The nested procedure {self.name} takes {len(declaration.parameters)} argument(s), by position"
            raise invalid(message, Condition.UNDEFINED_FUNCTION)
        arguments = {
            parameter.name: Variable(evaluate(session, node, binds, parameter.type))
            for parameter, node in zip(declaration.parameters, nodes, strict=True)
        }
        outcome = run_block(session, declaration.body, {**local.frame.names, **arguments})
        if isinstance(declaration.returns, SqlType):
            return answer(session, outcome, ResultColumn(declaration.name, declaration.returns), None)
        return answer(session, outcome, ResultColumn(declaration.name, NULL), declaration.returns)


@dataclass(frozen=True)
class CallAnonymous(CallProcedure):
    declaration: Declaration

    def candidates(self, context: Context) -> Sequence[Procedure]:
        procedure = self.declaration.routine(context.private_session(), Header("PROCEDURE", self.name))
        assert isinstance(procedure, Procedure)
        language_of(procedure).check(context.private_session(), procedure)
        return [replace(procedure, execute_as="CALLER")]


@dataclass(frozen=True)
class CallSystemFunction(Statement):
    CHECKS = Checks.PLAN

    call: exp.Anonymous

    statement_kind = StatementKind(Verb.CALL)

    def run(self, session: Session, binds: Binds) -> Result:
        return single(self.call.name, evaluate(session, self.call, binds))

    def describe(self, session: Session, binds: Binds) -> Description:
        context = Context(session, binds)
        return Description([ResultColumn(self.call.name, bind(self.call, Scope(context)).type)], context.inferred_types)


@statement("CALL")
def parse_call(reader: Reader) -> Statement:
    name = reader.name()
    call = read_call(reader, name.last.text)
    is_system = len(name.parts) == 1 and call.name.startswith("SYSTEM$") and call.name in FUNCTIONS
    return CallSystemFunction(call) if is_system else CallProcedure(name, call)


@statement("CREATE PROCEDURE SCOPED", "CREATE OR REPLACE PROCEDURE SCOPED")
def refuse_scoped_table(reader: Reader) -> None:
    if reader.at("TEMP", "TEMPORARY"):
        raise unsupported("A procedure-scoped temporary table", hint="Use CREATE TEMPORARY TABLE.")


@pre_parser
def parse_anonymous_procedure(reader: Reader) -> Statement | None:
    if reader.peek() != "WITH" or not _defines_procedure(reader.words):
        return None
    reader.expect("WITH")
    name = Name((reader.identifier(),))
    if not reader.accept("AS PROCEDURE"):
        raise unsupported(_BESIDE_CTE)
    declaration = Declaration.read(reader, Procedure)
    if declaration.fields.get("execute_as", "CALLER") != "CALLER":  # dbt's Python models spell out the default
        raise invalid("An anonymous procedure has caller's rights, and takes no other EXECUTE AS", Condition.SYNTAX)
    if reader.at(","):
        raise unsupported(_BESIDE_CTE)
    reader.expect("CALL")
    if str(called := reader.name()) != str(name):
        raise invalid(f"The WITH clause defines {name}, but the CALL is of {called}", Condition.UNDEFINED_FUNCTION)
    return CallAnonymous(name, read_call(reader, name.last.text), declaration)


def _defines_procedure(words: Sequence[str]) -> bool:
    """A column may have the alias PROCEDURE, but then no bracket follows."""
    return "PROCEDURE" in words and ("AS", "PROCEDURE", "(") in zip(words, words[1:], words[2:], strict=False)
