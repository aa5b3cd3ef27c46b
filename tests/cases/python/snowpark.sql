-- What a procedure's Snowpark session shares with the CALL's, and what it can do without a port.

-- case: a procedure is in its caller's transaction, and sees its temporary tables and variables
CREATE TEMPORARY TABLE t (n INT);
SET step = 5;
CREATE PROCEDURE run(statement STRING) RETURNS STRING LANGUAGE PYTHON RUNTIME_VERSION = '3.12' PACKAGES = ('snowflake-snowpark-python')
  HANDLER = 'go' EXECUTE AS CALLER AS $$
  from snowflake.snowpark.context import get_active_session
  session = get_active_session()
  def go(given, statement):
      session.close()
      return f'{session.sql(statement).collect()[0][0]} in {given.get_current_schema()}'
  $$;
BEGIN;
CALL run('INSERT INTO t VALUES ($step)');
--> 1 in "PUBLIC"
SELECT * FROM t;
--> 5
CALL run('COMMIT');
--! different scope
ROLLBACK;
CALL run('CALL run(''SELECT COUNT(*) FROM t'')');
--> 0 in "PUBLIC" in "PUBLIC"
CALL run('ALTER SESSION SET QUERY_TAG = ''set inside''');
SHOW PARAMETERS LIKE 'QUERY_TAG' ->> SELECT "value" FROM $1;
--> set inside
CREATE SCHEMA other;
CALL public.run('SELECT 1');
--> 1 in "OTHER"

-- case: a handler cannot catch a refusal of snowpond's, and an exception rolls back its open transaction
CREATE TABLE t (n INT);
WITH p AS PROCEDURE () RETURNS STRING LANGUAGE PYTHON RUNTIME_VERSION = '3.12' PACKAGES = ('snowflake-snowpark-python') HANDLER = 'go' AS $$
  def go(session):
      session.sql('BEGIN').collect()
      session.sql('INSERT INTO t VALUES (?)', params=[1]).collect()
      try:
          session.sql("SELECT TO_GEOGRAPHY('POINT(0 0)')").collect()
      except Exception:
          return 'caught'
  $$ CALL p();
--! TO_GEOGRAPHY.*not supported
SELECT COUNT(*) FROM t;
--> 0

-- case: a returned table may be of local rows, be empty, and stand in FROM
CREATE PROCEDURE numbers(count INT) RETURNS TABLE (n INT) LANGUAGE PYTHON RUNTIME_VERSION = '3.12' PACKAGES = ('snowflake-snowpark-python') HANDLER = 'go' AS $$
  def go(session, count):
      return session.create_dataframe(list(range(count))) if count > 100 else session.range(count) if count >= 0 else []
  $$;
CALL numbers(600) ->> SELECT COUNT(*), MAX(n) FROM $1;
--> 600 | 599
CALL numbers(0);
--> (no rows)
SELECT SUM(n) FROM TABLE(numbers(4));
--> 6
CALL numbers(-1);
--! must return a DataFrame, not list
