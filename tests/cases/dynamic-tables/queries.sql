-- Queries that are easy to refresh wrongly.
-- server: --clock 2030-01-07T00:00:00Z

-- case: a converted total is not carried on from its converted value
CREATE TABLE t (k INT, n NUMBER(10,2), i INT, f FLOAT, s STRING);
INSERT INTO t VALUES (1, 0.4, 9, 0.4, '9');
CREATE DYNAMIC TABLE d1 TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT k, SUM(n)::INT AS x FROM t GROUP BY k;
CREATE DYNAMIC TABLE d2 TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT k, MAX(i)::STRING AS x FROM t GROUP BY k;
CREATE DYNAMIC TABLE d3 TARGET_LAG = '1 minute' WAREHOUSE = wh
  AS SELECT k, SUM(n)::NUMBER(10,0) AS x, COUNT(*)::STRING AS c FROM t GROUP BY k;
CREATE DYNAMIC TABLE d4 TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT k, SUM(i)::BOOLEAN AS x FROM t GROUP BY k;
CREATE DYNAMIC TABLE d5 TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT k, MAX(s)::INT AS x FROM t GROUP BY k;
CREATE DYNAMIC TABLE d6 TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT k, SUM(n / 8)::NUMBER(10,1) AS x
  FROM t GROUP BY k;
INSERT INTO t VALUES (1, 0.4, 10, 0.4, '10');
ALTER DYNAMIC TABLE d1, d2, d3, d4, d5, d6 REFRESH;
SELECT d1.x, d2.x, d3.x, d3.c, d4.x, d5.x, d6.x FROM d1, d2, d3, d4, d5, d6;
--> 1 | 10 | 1 | 2 | true | 9 | 0.1

-- case: joins in brackets are refreshed incrementally
CREATE TABLE t (k INT, v INT);
INSERT INTO t VALUES (1, 2), (2, 3);
CREATE DYNAMIC TABLE d TARGET_LAG = DOWNSTREAM WAREHOUSE = wh REFRESH_MODE = INCREMENTAL
  AS SELECT a.k, c.v FROM t a LEFT JOIN (t b JOIN t c ON b.v = c.k) ON a.v = b.k;
INSERT INTO t VALUES (3, 9);
ALTER DYNAMIC TABLE d REFRESH;
SELECT * FROM d ORDER BY 1;
--> 1 | 9
--> 2 | NULL
--> 3 | NULL

-- case: keys that are equal but not identical make one group, and a replaced function rebuilds
CREATE TABLE t (k STRING COLLATE 'en-ci', j VARIANT, z TIMESTAMP_TZ, v INT);
INSERT INTO t SELECT 'a', 1::VARIANT, '2030-01-01 01:00 +01:00', 1;
CREATE FUNCTION f(x INT) RETURNS INT AS 'x + 1';
CREATE DYNAMIC TABLE d1 TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT k, SUM(v) n, MAX(k) m FROM t GROUP BY k;
CREATE DYNAMIC TABLE d2 TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT j, SUM(v) n FROM t GROUP BY j;
CREATE DYNAMIC TABLE d3 TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT z, SUM(v) n FROM t GROUP BY z;
CREATE DYNAMIC TABLE d4 TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT f(v) n FROM t;
CREATE DYNAMIC TABLE d5 TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT DISTINCT k FROM t;
INSERT INTO t SELECT 'A', 1.0::FLOAT::VARIANT, '2030-01-01 00:00 +00:00', 1;
CREATE OR REPLACE FUNCTION f(x INT) RETURNS INT AS 'x + 2';
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
SELECT d1.n, d2.n, d3.n FROM d1, d2, d3, d5;
--> 2 | 2 | 2
SELECT SUM(n) FROM d4;
--> 6
DELETE FROM t WHERE k COLLATE '' = 'a';
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
SELECT d1.n, d2.n, d3.n, d1.k, d5.k FROM d1, d2, d3, d5;
--> 1 | 1 | 1 | A | A

-- case: AUTO picks the mode by the constructs in the query
CREATE TABLE t (k INT, v INT, j VARIANT, ts TIMESTAMP_NTZ);
CREATE SEQUENCE sq;
CREATE FUNCTION twice(x INT) RETURNS INT AS 'x * 2';
CREATE FUNCTION tf(x INT) RETURNS TABLE (y INT) AS 'SELECT x';
CREATE PROCEDURE mode_of(q STRING) RETURNS STRING EXECUTE AS CALLER AS BEGIN
  EXECUTE IMMEDIATE 'CREATE OR REPLACE DYNAMIC TABLE d TARGET_LAG = DOWNSTREAM WAREHOUSE = wh AS ' || q;
  SHOW DYNAMIC TABLES LIKE 'd';
  RETURN (SELECT "refresh_mode" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))); END;
CALL mode_of('SELECT * FROM (SELECT k, v FROM t) PIVOT (SUM(v) FOR k IN (1, 2))');
--> INCREMENTAL
CALL mode_of('SELECT k FROM t UNION SELECT v FROM t');
--> INCREMENTAL
CALL mode_of('SELECT t.k, x.n FROM t JOIN (VALUES (1, 2)) x (k, n) USING (k)');
--> INCREMENTAL
CALL mode_of('SELECT twice(k) x FROM t');
--> INCREMENTAL
CALL mode_of('SELECT a.k FROM t a LEFT JOIN t b ON a.k = b.v RIGHT JOIN t c ON c.k = a.k');
--> INCREMENTAL
CALL mode_of('SELECT k, value, index FROM t, LATERAL FLATTEN(j)');
--> INCREMENTAL
CALL mode_of('SELECT k FROM t GROUP BY k HAVING MAX(ts) > CURRENT_DATE - 1');
--> INCREMENTAL
CALL mode_of('SELECT k, j FROM t UNION ALL BY NAME SELECT j, k FROM t');
--> INCREMENTAL
CALL mode_of('(SELECT k FROM t) UNION ALL (SELECT v FROM t) ORDER BY 1');
--> INCREMENTAL
CALL mode_of('SELECT k, v + 1 AS w, w * 2 AS z FROM t WHERE z > 1');
--> INCREMENTAL
CALL mode_of('SELECT j:a::STRING a, COUNT(*) n FROM t GROUP BY j:a::STRING');
--> INCREMENTAL
CALL mode_of('SELECT a.k FROM t a FULL JOIN t b USING (k)');
--> INCREMENTAL
CALL mode_of('SELECT k, f.seq FROM t, LATERAL FLATTEN(j) f');
--> FULL
CALL mode_of('SELECT k, seq FROM t, LATERAL FLATTEN(j)');
--> FULL
CALL mode_of('SELECT k, sq.NEXTVAL n FROM t');
--> FULL
CALL mode_of('SELECT k, SEQ4() n FROM t');
--> FULL
CALL mode_of('SELECT k, y FROM t, TABLE(tf(k))');
--> FULL
CALL mode_of('SELECT k, CURRENT_TIMESTAMP() n FROM t');
--> FULL
CALL mode_of('SELECT k, UUID_STRING() n FROM t');
--> FULL
CALL mode_of('SELECT MEDIAN(k) m FROM t');
--> FULL
CALL mode_of('SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY k) m FROM t');
--> FULL
CALL mode_of('SELECT TOP 3 k FROM t');
--> FULL
CALL mode_of('SELECT a.k FROM t a LEFT JOIN t b ON a.k < b.k');
--> FULL
CALL mode_of('SELECT a.k FROM t a LEFT JOIN t b ON a.k = b.k OR a.v = b.v');
--> FULL
CALL mode_of('WITH RECURSIVE r (n) AS (SELECT k FROM t UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT n FROM r');
--> FULL
CALL mode_of('SELECT * FROM (SELECT k, v FROM t) UNPIVOT (x FOR c IN (k, v))');
--> FULL
CALL mode_of('SELECT k, COUNT(*) n FROM t GROUP BY ROLLUP (k)');
--> FULL
CALL mode_of('SELECT k FROM t WHERE v > (SELECT AVG(v) FROM t)');
--> FULL
CALL mode_of('SELECT k, x FROM t, LATERAL (SELECT v + 1 AS x)');
--> FULL
CALL mode_of('SELECT k, CURRENT_ROLE() r FROM t');
--> FULL
CALL mode_of('SELECT k + 1 FROM t');
--! alias|column
CALL mode_of('SELECT k, CURRENT_USER u FROM t');
--! CURRENT_USER
CALL mode_of('SELECT k, CURRENT_SESSION() u FROM t');
--! CURRENT_SESSION
CREATE STAGE st DIRECTORY = (ENABLE = TRUE);
CALL mode_of('SELECT relative_path FROM DIRECTORY(@st)');
--! directory
CALL mode_of('SELECT $1 AS x FROM @st');
--! stage
