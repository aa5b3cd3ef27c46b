"""The latest results of data metric functions, on the nodes of the tables that they measure."""

from itertools import islice

from snowpond.engine.features.data_metrics.association import Association
from snowpond.engine.syntax.names import Name
from snowpond.scheduler.data_metrics.results import MetricResult, MetricResults
from snowpond.viewer.picture import Node, NodeState
from snowpond.viewer.session import ViewerSession

_RESULTS_SEARCHED = 200


def latest_results(session: ViewerSession) -> dict[str, list[MetricResult]]:
    """By the id of the node, for every table that has a function: each function's latest result, if it has one."""
    catalog, timeline = session.catalog, session.engine.service(MetricResults).timeline
    found: dict[str, list[MetricResult]] = {}
    for association in catalog.all(Association):
        table = association.relation(catalog)
        own = (each for each in timeline.latest(table.id, _RESULTS_SEARCHED) if each.reference_id == association.name)
        found.setdefault(f"{table.KIND} {Name.exactly(*catalog.path(table))}", []).extend(islice(own, 1))
    return found


def show_results(node: Node, results: list[MetricResult]) -> None:
    for each in results:
        node.facts[f"{each.metric[-1]}({', '.join(name for _, name in each.columns)})"] = each.value
    violated = [expectation for each in results for expectation, is_violated in each.verdicts if is_violated]
    if violated and node.state.tone != "bad":
        node.state = NodeState("Expectation violated", "warning")
        node.message = "; ".join(f"{each.name} ({each.expression}) is not met" for each in violated)
