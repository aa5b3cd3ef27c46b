"""External tables: the rows stay in a stage's files, and only the list of those files is stored.

    CREATE EXTERNAL TABLE logs (day DATE AS ... METADATA$FILENAME ..., n INT AS (VALUE:c1::INT)) PARTITION BY (day) ...

    REFRESH                          lists the stage into the table's `FileRegistry`: 01/a.csv, 02/b.csv
    SELECT n FROM logs WHERE day=..  `pruning` works out DAY for each name, and `reading` scans the files that are left
    a stream on it                   is a stream on the registry, and reads the files that were registered since

The registry is an ordinary table without a name, so a refresh has transactions, versions and durability from that.
"""
