from datetime import datetime
from decimal import Decimal

import pandas
import pytest
import sqlalchemy as sa
from snowflake.connector.pandas_tools import pd_writer
from snowflake.sqlalchemy import VARIANT, MergeInto


@pytest.fixture(scope="module")
def engine(pond):
    url = f"snowflake://me:x@127.0.0.1:{pond.connection_parameters['port']}/snowpond/public?account=local"
    return sa.create_engine(url, connect_args={"protocol": "http"}, poolclass=sa.NullPool)


def test_a_schema_is_reflected_as_it_was_declared(engine):
    declared = sa.MetaData()
    sa.Table("shops", declared, sa.Column("id", sa.Integer, primary_key=True), comment="Where we sell")
    sa.Table(
        "sales",
        declared,
        sa.Column("shop", sa.ForeignKey("shops.id"), nullable=False),
        sa.Column("price", sa.Numeric(8, 2)),
        sa.Column("Code", sa.String(5), unique=True),
        sa.Column("details", VARIANT),
    )
    declared.create_all(engine)
    (found := sa.MetaData()).reflect(engine, only=["shops", "sales"])
    assert [(each.name, str(each.type), each.nullable) for each in found.tables["sales"].columns] == [
        ("shop", "DECIMAL(38, 0)", False),
        ("price", "DECIMAL(8, 2)", True),
        ("Code", "VARCHAR(5)", True),
        ("details", "VARIANT", True),
    ]
    assert [key.target_fullname for key in found.tables["sales"].foreign_keys] == ["shops.id"]
    assert found.tables["shops"].comment == "Where we sell"
    assert not sa.inspect(engine).has_table("missing")


def test_a_merge_commits_and_a_delete_rolls_back(pond, engine):
    pond.sql("CREATE TABLE stock AS SELECT 1 id, 1 n; CREATE TABLE delivery AS SELECT 1 id, 5 n UNION SELECT 2, 6")
    stock, delivery = (sa.Table(name, sa.MetaData(), autoload_with=engine) for name in ("stock", "delivery"))
    merge = MergeInto(target=stock, source=delivery, on=stock.c.id == delivery.c.id)
    merge.when_matched_then_update().values(n=delivery.c.n)
    merge.when_not_matched_then_insert().values(id=delivery.c.id, n=delivery.c.n)
    with engine.begin() as connection:
        connection.execute(merge)
    with engine.connect() as connection:
        assert connection.execute(stock.delete()).rowcount == 2
    assert pond.sql("SELECT * FROM stock ORDER BY id") == [(1, 5), (2, 6)]


def test_pandas_writes_and_reads(engine):
    pandas.DataFrame({"N": [1, 2], "WORD": ["a", None]}).to_sql("words", engine, index=False, method=pd_writer)
    assert pandas.read_sql("SELECT * FROM words ORDER BY n", engine).values.tolist() == [[1, "a"], [2, None]]


def test_bound_values_come_back(engine):
    values = Decimal("1.25"), "it's", datetime(2024, 2, 29, 1, 2, 3)
    query = sa.select(*(sa.cast(*pair) for pair in zip(values, (sa.Numeric(5, 2), sa.Text, sa.DateTime), strict=True)))
    with engine.connect() as connection:
        assert connection.execute(query).one() == values
