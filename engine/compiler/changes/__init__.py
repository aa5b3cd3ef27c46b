"""Incremental view maintenance: how a query's result changed between two versions of its tables.

Streams and the incremental refresh of dynamic tables share it. Take this query, after row 2 of `sales` was deleted:

    SELECT shop, SUM(amount) AS total FROM sales GROUP BY shop

    old version   _id  shop  amount        new version   _id  shop  amount
                  1    a     10                          1    a     10
                  2    a     5                           3    b     7
                  3    b     7

`planner.py` turns the bound query into a tree of relational operators, `Project(Group(Scan(sales)))`. Each operator has
a delta rule, which makes the SQL for its own touched rows out of those of its inputs:

    operator   rule                                        touched, old side    touched, new side
    Scan       the rows removed, and the rows added        2: (a, 5)            none
    Group      each touched key, aggregated again          md5(a): (a, 15)      md5(a): (a, 10)
    Project    the select list over its input's            md5(a): (a, 15)      md5(a): (a, 10)

Every row has an id that lasts from version to version: a table's row id, the hash of a group's keys, a pair of ids for
a join. A stream pairs the two sides by id, and shows a DELETE and an INSERT where they differ. A dynamic table has
stored the old side with its ids, so it asks only for the touched ids and the new side, and replaces those rows. Shop b
is never aggregated.

`operator.py` has what the rules share; `scans.py`, `row_by_row.py`, `joins.py` and `by_key.py` have the rules;
`key_filter.py` keeps them from aggregating groups that they do not need; and `determinism.py` sees to it that an
old side, computed again, is what it was the first time.
"""
