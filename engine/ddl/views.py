"""Views."""

from dataclasses import dataclass

from snowpond.engine.binder.context import Context
from snowpond.engine.binder.queries import bind_query
from snowpond.engine.binder.scope import Scope
from snowpond.engine.catalog.objects import Column, View
from snowpond.engine.objects import altering
from snowpond.engine.objects.creating import Header, creates
from snowpond.engine.objects.dropping import droppable
from snowpond.engine.results import Result
from snowpond.engine.sessions.binds import Binds
from snowpond.engine.sessions.session import Session
from snowpond.engine.statements.dispatch import Definition, Statement
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.trees import stored_query


@dataclass(frozen=True)
class CreateView(Definition):
    header: Header
    query: str

    def run(self, session: Session, binds: Binds) -> Result:
        context, identity = Context(session), self.header.identity(session, View)
        with context.expanding(View(**identity, query=self.query, text=self.text, columns=())):
            fields = bind_query(stored_query(self.query), Scope(context)).fields
        columns = tuple(Column(id=i, name=f.name, quoted=f.quoted, type=f.type) for i, f in enumerate(fields, 1))
        return self.header.publish(session, View(**identity, query=self.query, text=self.text, columns=columns))


@creates("VIEW")
def parse_create_view(reader: Reader, header: Header) -> Statement:
    reader.expect("AS")
    return CreateView(header, reader.rest())


altering.alterable(View, altering.rename, altering.tags, altering.ChangeOptions.parse)
droppable(View)
