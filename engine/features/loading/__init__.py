"""Files in and files out: stages, file formats, COPY INTO and queries on staged files.

`COPY INTO t FROM @s` passes through:

    stages/locations        @s as a folder and a prefix
    stages/files            the files there, each with its checksum
    copying/history         less those that t has loaded
    reading/scans           their records, as DuckDB queries
    copying/columns         each field as a column's value
    copying/row_validation  which records are bad
    copying/loader          one write of the good rows, with the load metadata
"""
