"""Runs task graphs. Scheduled, triggered and manual runs all take the same path:

TaskTimetable    works out when each root is next due
Dispatcher       queues a run, as the root's OVERLAP_POLICY says
GraphPlan        fixes which tasks the run includes
GraphExecution   runs them in dependency order, and retries the graph
TaskExecution    runs one task's WHEN and body, in a session of its own
"""
