"""Alerts: a condition, and an action that runs when the condition has rows.

alert.py       the definition, and what is stored between runs
ddl.py         CREATE and ALTER, with show.py for SHOW and GET_DDL
dispatcher.py  when each is due, and EXECUTE ALERT
execution.py   one run: the condition, the action and the outcome
new_data.py    how a condition is made to see only the new rows of its table
history.py     the records of runs, with history_views.py for ALERT_HISTORY
"""
