"""Privileges, as Snowflake's connector meets them."""

import pytest

from support.snowflake import connect, listening


def test_a_created_user_has_its_defaults_and_its_grants(tmp_path):
    from snowflake.connector.errors import DatabaseError, ProgrammingError

    (tmp_path / "one.csv").write_text("1\n")
    with listening() as server, connect(server) as admin:
        admin.execute_string("""
            create database shop; create table t as select 1 n; create stage s; create role clerk;
            create user ada default_role = clerk default_warehouse = compute_wh default_namespace = shop.public;
            grant role clerk to user ada; grant usage on warehouse compute_wh to clerk;
            grant usage on database shop to clerk; grant usage on schema public to clerk;
            grant select on table t to clerk; grant read on stage s to clerk
        """)
        private = admin.cursor().execute("select 'private'").sfqid
        with pytest.raises(DatabaseError, match="390189"):
            connect(server, user="ada", role="sysadmin")
        with connect(server, user="ada") as ada:
            cursor = ada.cursor()
            assert cursor.execute("select current_role(), n from t").fetchall() == [("CLERK", 1)]
            for text in ("delete from t", f"put {(tmp_path / 'one.csv').as_uri()} @s"):
                with pytest.raises(ProgrammingError, match=r"(?s)003001 \(42501\).*Insufficient.*GRANT (DELETE|WRITE)"):
                    cursor.execute(text)
            with pytest.raises(ProgrammingError, match="not found"):
                cursor.execute(f"select * from table(result_scan('{private}'))")
            admin.cursor().execute("revoke select on table t from clerk")
            with pytest.raises(ProgrammingError, match=r"002003 \(42S02\)"):
                cursor.execute("select current_role(), n from t")
