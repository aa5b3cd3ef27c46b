"""Each data metric function on a table has a node and a lane, and its latest result shows on the table too."""

from collections.abc import Iterator

from snowpond.engine.features.data_metrics.association import Association
from snowpond.engine.features.data_metrics.references import schedule_status
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.scheduler.data_metrics.results import MetricResult, MetricResults, violations_of
from snowpond.viewer.picture import Edge, Node, NodeState, RecentRun
from snowpond.viewer.runs import Lane, Sampling
from snowpond.viewer.session import ViewerSession

KIND = "DATA METRIC"


def metric_key(association: Association) -> str:
    return f"{KIND} {association.name}"


def metric_lane(session: Session, association: Association, sampling: Sampling) -> Lane:
    timeline = session.engine.service(MetricResults).timeline
    results = sampling.of(timeline, [association.name, violations_of(association.name)])
    runs = list({run.id: run for run in (_run(metric_key(association), each) for each in results)}.values())
    return Lane(runs, runs[0].state, runs[0].message) if runs else Lane()


def metric_nodes(session: Session, lanes: dict[str, Lane]) -> Iterator[tuple[Node, Edge]]:
    """Each with the edge from its table."""
    catalog = session.catalog.snapshot()
    for association in catalog.all(Association):
        table, key = association.relation(catalog), metric_key(association)
        metric, status, lane = association.find_metric(catalog), schedule_status(session, association), lanes[key]
        columns, place = (column.name for column in association.columns(catalog)), Name.exactly(*catalog.path(table))
        node = Node(
            id=key,
            kind=KIND,
            name=f"{metric.name if metric else '?'}({', '.join(columns)})",
            place=str(place),
            state=lane.outcome or NodeState("Waiting" if status == "STARTED" else "Idle"),
            suspended=status != "STARTED",
            message=lane.message,
            facts={
                "Schedule": association.schedule(catalog),
                "Status": status,
                **{f"Expectation {each.name}": each.expression for each in association.expectations},
            },
        )
        yield node, Edge(f"{table.KIND} {place}", key, "READ")


def latest_results(session: ViewerSession) -> dict[str, list[MetricResult]]:
    """By the id of the node, for every table that has a function: each function's latest result, if it has one."""
    catalog, timeline = session.catalog, session.engine.service(MetricResults).timeline
    found: dict[str, list[MetricResult]] = {}
    for association in catalog.all(Association):
        table = association.relation(catalog)
        latest = timeline.latest(association.name, 1)
        found.setdefault(f"{table.KIND} {Name.exactly(*catalog.path(table))}", []).extend(latest)
    return found


def show_results(node: Node, results: list[MetricResult]) -> None:
    for each in results:
        node.facts[f"{each.metric[-1]}({', '.join(name for _, name in each.columns)})"] = each.value
    violated = [expectation for each in results for expectation, is_violated in each.verdicts if is_violated]
    if violated and node.state.tone != "bad":
        node.state = NodeState("Expectation violated", "warning")
        node.message = "; ".join(f"{each.name} ({each.expression}) is not met" for each in violated)


def _run(key: str, result: MetricResult) -> RecentRun:
    violated = [f"{each.name} ({each.expression})" for each, is_violated in result.verdicts if is_violated]
    return RecentRun(
        id=f"{key} {result.scheduled_time} {result.value}",
        node=key,
        state=NodeState("Violated", "warning") if violated else NodeState("Measured", "good"),
        start=result.scheduled_time,
        end=result.measurement_time,
        message=f"The value {result.value} violates {', '.join(violated)}" if violated else None,
        facts={"Value": result.value},
    )
