from decimal import Decimal

import dlt
import pytest


@pytest.fixture
def pipeline(pond, tmp_path):
    server = {name: pond.connection_parameters[name] for name in ("host", "port", "protocol")}
    credentials = {"host": "local", "username": "me", "password": "x", "database": "snowpond", "query": server}
    destination = dlt.destinations.snowflake(credentials=credentials)
    return dlt.pipeline(tmp_path.name, str(tmp_path), destination=destination, dataset_name="lake")


def test_nested_rows_are_merged_and_the_schema_grows(pond, pipeline):
    merge = {"table_name": "orders", "write_disposition": "merge", "primary_key": "id"}
    pipeline.run([{"id": 1, "lines": ["tea"]}, {"id": 2, "lines": ["jam", "bun"]}], **merge)
    pipeline.run([{"id": 2, "lines": ["pie"], "paid": True}], **merge)
    assert pond.sql("SELECT id, paid FROM lake.orders ORDER BY id") == [(1, None), (2, True)]
    assert pond.sql("SELECT value FROM lake.orders__lines ORDER BY value") == [("pie",), ("tea",)]


@pytest.mark.parametrize("file_format", ["csv", "parquet"])
def test_a_table_is_replaced(pond, pipeline, file_format):
    for price in "9.99", "0.50":
        options = {"write_disposition": "replace", "loader_file_format": file_format}
        pipeline.run([{"price": Decimal(price)}], table_name=f"from_{file_format}", **options)
    assert pond.sql(f"SELECT price FROM lake.from_{file_format}") == [(Decimal("0.5"),)]
