"""A drill asks whether a pipeline is safe to retry.

    trials.py      runs the scenario once on a new store, with at most one upset, and notes every table's rows
    comparing.py   finds the rows that differ, without the columns that differ by themselves
    drill.py       tries every upset, and gathers the findings
    report.py      tells them

`single_failure.py` serves `Snowpond.fail_next`.
"""
