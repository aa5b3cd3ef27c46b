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

-- case: pandas, large results, files, threads and a function of its own work inside a procedure
CREATE STAGE files;
CREATE PROCEDURE tour() RETURNS ARRAY LANGUAGE PYTHON RUNTIME_VERSION = '3.12' PACKAGES = ('snowflake-snowpark-python', 'pandas') HANDLER = 'go' AS $$
  import io
  from concurrent.futures import ThreadPoolExecutor
  from snowflake.snowpark.functions import udf
  def double(n: int) -> int:
      return 2 * n
  def go(session):
      frame = session.range(100_000).to_pandas()
      written = session.write_pandas(frame, 'COPIED', auto_create_table=True)
      session.file.put_stream(io.BytesIO(b'hold fast'), '@files/motto.txt', auto_compress=False)
      motto = session.file.get_stream('@files/motto.txt').read().decode()
      with ThreadPoolExecutor(3) as pool:
          counts = list(pool.map(lambda n: session.range(n).count(), [1, 2, 3]))
      twice = udf(double, session=session)
      return [session.get_current_user(), written.count(), motto, counts, session.range(4, 5).select(twice('id')).collect_nowait().result()[0][0]]
  $$;
CALL tour();
--> ["\"TESTER\"", 100000, "hold fast", [1, 2, 3], 8]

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

-- case: appending makes a missing table, and an owner's procedure may list files but should name no temporary object
-- source: https://docs.snowflake.com/en/developer-guide/stored-procedure/python/procedure-python-limitations
-- source: https://docs.snowflake.com/en/developer-guide/stored-procedure/stored-procedures-rights
CREATE STAGE files;
CREATE PROCEDURE append(kind STRING) RETURNS INT LANGUAGE PYTHON RUNTIME_VERSION = '3.12' PACKAGES = ('snowflake-snowpark-python') HANDLER = 'go' AS $$
  def go(session, kind):
      session.range(2).cache_result().write.save_as_table('numbers' + kind, mode='append', table_type=kind)
      return session.table('numbers' + kind).count() + len(session.sql('LIST @files').collect())
  $$;
CALL append('');
--> 2
CALL append('');
--> 4
CALL append('temporary');
--~ On Snowflake, a Python procedure with owner's rights cannot create a named temporary object

-- case: Snowpark's own temporary tables do not end the caller's transaction
CREATE TABLE t (n INT);
CREATE PROCEDURE fill() RETURNS INT LANGUAGE PYTHON RUNTIME_VERSION = '3.12' PACKAGES = ('snowflake-snowpark-python') HANDLER = 'go' AS $$
  def go(session):
      session.create_dataframe(list(range(600))).write.save_as_table('t', mode='append', table_exists=True)
      return session.table('t').cache_result().count()
  $$;
BEGIN;
CALL fill();
--> 600
ROLLBACK;
SELECT COUNT(*) FROM t;
--> 0
