-- INSERT in all its forms, UPDATE, DELETE and MERGE.

-- case: the first row of VALUES is the guide, and semi-structured values need a query
-- source: https://docs.snowflake.com/en/sql-reference/sql/insert
CREATE TABLE t (s VARCHAR DEFAULT 'd', v VARIANT);
INSERT INTO t (s) VALUES (3), ('d');
--! numeric value 'd' is not recognized
INSERT INTO t (v) VALUES (PARSE_JSON('1'));
--! invalid expression \[PARSE_JSON\('1'\)\] in VALUES
INSERT INTO t (s) VALUES (MAX(1));
--! not allowed in VALUES
INSERT INTO t VALUES (3, NULL), (DEFAULT, NULL);
INSERT INTO t (WITH c AS (SELECT 'q' AS s) SELECT s, [1] FROM c);
SELECT * FROM t ORDER BY s;
--> 3 | NULL
--> d | NULL
--> q | [1]

-- case: INSERT OVERWRITE can replace only some rows
-- source: https://docs.snowflake.com/en/sql-reference/sql/insert
CREATE TABLE t (id INT, s VARCHAR);
INSERT INTO t VALUES (1, 'a'), (2, 'b'), (NULL, 'c');
INSERT OVERWRITE INTO t DELETING WHERE (id = 1) (s, id) VALUES ('A', 1);
INSERT OVERWRITE INTO t AS x USING (SELECT 2 AS id, 'B' AS s) d DELETING WHERE (x.id IN (SELECT id FROM d)) SELECT * FROM d;
SELECT * FROM t ORDER BY id;
--> 1 | A
--> 2 | B
--> NULL | c

-- case: INSERT ALL takes every true WHEN, and ELSE the rest
-- source: https://docs.snowflake.com/en/sql-reference/sql/insert-multi-table
CREATE TABLE a (n INT);
CREATE TABLE b (n INT);
INSERT ALL WHEN n > 100 THEN INTO a WHEN n > 10 THEN INTO a INTO b ELSE INTO b SELECT * FROM VALUES (1), (11), (101), (NULL) AS v (n);
SELECT * FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));
-- columns: number of rows inserted into A | number of rows inserted into B
--> 3 | 4
INSERT OVERWRITE FIRST WHEN n > 100 THEN INTO a WHEN n > 10 THEN INTO a INTO b ELSE INTO b (SELECT n FROM b);
SELECT (SELECT ARRAY_AGG(n) WITHIN GROUP (ORDER BY n) FROM a), (SELECT ARRAY_AGG(n) WITHIN GROUP (ORDER BY n) FROM b);
--> [11, 101] | [1, 11]

-- case: the values of a multi-table INSERT are the query's columns
-- source: https://docs.snowflake.com/en/sql-reference/sql/insert-multi-table
CREATE TABLE t (id INT AUTOINCREMENT, a INT, b INT, c INT DEFAULT 7);
INSERT ALL INTO t (a, b, c) VALUES ($1, named, "10 + 20") INTO t (a, b, c) VALUES (NULL, named + 1, DEFAULT) SELECT 1, 50 AS named, 10 + 20;
SELECT a, b, c, COUNT(DISTINCT id) OVER () FROM t ORDER BY b;
--> 1 | 50 | 30 | 2
--> NULL | 51 | 7 | 2
INSERT ALL WHEN c > 1 THEN INTO t (a) SELECT a FROM t;
--! invalid identifier 'C'
INSERT FIRST INTO t (a) SELECT 1;
--! expected WHEN

-- case: a multi-table INSERT runs its query once, and is all or nothing
CREATE TABLE a (n INT);
CREATE TABLE b (n INT NOT NULL);
CREATE SEQUENCE ids;
INSERT ALL INTO a INTO b SELECT ids.NEXTVAL + RANDOM() % 1000 FROM TABLE(GENERATOR(ROWCOUNT => 5));
SELECT (SELECT SUM(n) FROM a) = (SELECT SUM(n) FROM b);
--> true
INSERT OVERWRITE ALL INTO a INTO b SELECT NULL;
--! non-nullable
BEGIN;
INSERT ALL INTO a INTO b SELECT NULL;
--! non-nullable
INSERT ALL INTO a VALUES (1) INTO b SELECT 99999999999999999999;
COMMIT;
SELECT COUNT(*), (SELECT MAX(n) FROM b) FROM a;
--> 6 | 99999999999999999999

-- case: UPDATE counts the rows that several others match
-- source: https://docs.snowflake.com/en/sql-reference/sql/update
CREATE TABLE t AS SELECT 0 AS k, 10 AS v;
CREATE TABLE s AS SELECT * FROM VALUES (0, 11), (0, 12) AS x (k, v);
UPDATE t SET v = s.v FROM s WHERE t.k = s.k ->> SELECT * FROM $1;
--> 1 | 1
ALTER SESSION SET ERROR_ON_NONDETERMINISTIC_UPDATE = TRUE;
UPDATE t SET v = s.v FROM s WHERE t.k = s.k;
--! duplicate row
UPDATE t SET v = m.v + u.v FROM (SELECT k, MIN(v) AS v FROM s GROUP BY k) m LEFT JOIN s u ON u.v = m.v WHERE t.k = m.k;
UPDATE t SET k = v % 5, v = (SELECT MAX(v) FROM s WHERE s.k = t.k) + k;
SELECT * FROM t;
--> 2 | 12
DELETE FROM t x WHERE NOT EXISTS (SELECT 1 FROM s WHERE s.k = x.k) ->> SELECT * FROM $1;
--> 1

-- case: MERGE lets several rows delete one, and any of them update it if asked to
-- source: https://docs.snowflake.com/en/sql-reference/sql/merge
CREATE TABLE t (k INT, v INT DEFAULT 5);
CREATE TABLE s AS SELECT * FROM VALUES (0, 11), (0, 12), (0, 13) AS x (k, v);
INSERT INTO t VALUES (0, 10);
MERGE INTO t USING s ON t.k = s.k WHEN MATCHED AND s.v = 11 THEN DELETE WHEN MATCHED THEN UPDATE SET v = s.v;
--! duplicate row
MERGE INTO t USING s ON t.k = s.k WHEN MATCHED AND s.v = 11 THEN UPDATE SET v = s.v;
MERGE INTO t USING s ON t.k = s.k WHEN MATCHED AND s.v <= 12 THEN DELETE ->> SELECT * FROM $1;
-- columns: number of rows deleted
--> 1
MERGE INTO t AS a USING (VALUES (0)) AS b (k) ON a.k = b.k WHEN NOT MATCHED THEN INSERT (a.k, v) VALUES (k, DEFAULT);
SELECT * FROM t;
--> 0 | 5
ALTER SESSION SET ERROR_ON_NONDETERMINISTIC_MERGE = FALSE;
MERGE INTO t USING s ON t.k = s.k WHEN MATCHED THEN UPDATE SET v = s.v;
SELECT COUNT(*), MIN(v) > 10 FROM t;
--> 1 | true
MERGE INTO t USING (SELECT 1 AS k) s ON t.k = s.k WHEN NOT MATCHED THEN INSERT ALL BY NAME;
--! expecting 2 but got 1
MERGE INTO t USING s ON t.k = s.k WHEN MATCHED THEN DELETE WHEN MATCHED AND s.v = 1 THEN DELETE;
--! unreachable
MERGE INTO t USING s ON t.k = s.k WHEN NOT MATCHED BY SOURCE THEN DELETE;
--! not supported
