"""Logs, traces and events, and the event tables that they go to.

levels.py     the parameters that say what is recorded, and where
recording.py  what a routine, task or refresh calls to record something
writer.py     holds the rows until they can be committed, outside anyone's transaction
tables.py     the columns of an event table, and SNOWFLAKE.TELEMETRY.EVENTS
"""
