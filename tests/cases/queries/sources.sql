-- What may stand in FROM, and the joins.

-- case: natural, bracketed and nested joins
-- source: https://docs.snowflake.com/en/sql-reference/constructs/join
CREATE TABLE a AS SELECT * FROM VALUES ('a1', 1), ('a2', 2) AS v (x, id);
CREATE TABLE b AS SELECT * FROM VALUES (2, 'b2'), (3, 'b3') AS v (id, y);
CREATE TABLE c AS SELECT 3 AS id;
SELECT * FROM a NATURAL FULL JOIN b ORDER BY id;
-- columns: ID | X | Y
--> 1 | a1 | NULL
--> 2 | a2 | b2
--> 3 | NULL | b3
SELECT x, y FROM a LEFT JOIN (b JOIN c ON b.id = c.id) ON a.id = b.id ORDER BY x;
--> a1 | NULL
--> a2 | NULL
SELECT x, y FROM a LEFT JOIN b JOIN c ON b.id = c.id ON a.id + 1 = b.id ORDER BY x;
--> a1 | NULL
--> a2 | b3
SELECT x, y FROM ((SELECT * FROM a) s INNER DIRECTED JOIN b USING (id)) CROSS JOIN c;
--> a2 | b2
SELECT x FROM (a) WHERE id = 1;
--> a1
SELECT id FROM a, b;
--! ambiguous
SELECT 1 FROM a t, b t;
--! duplicate alias

-- case: (+) marks the side that may be missing
-- source: https://docs.snowflake.com/en/sql-reference/constructs/where
CREATE TABLE a AS SELECT * FROM VALUES (1), (2), (3) AS v (n);
CREATE TABLE b AS SELECT * FROM VALUES (2), (3) AS v (n);
SELECT a.n, b.n, c.n FROM b c, b, a WHERE b.n(+) = a.n AND c.n(+) = b.n + 1 AND a.n < 3 ORDER BY 1;
--> 1 | NULL | NULL
--> 2 | 2 | 3
SELECT 1 FROM a, b WHERE a.n(+) = b.n(+);
--! must mark one table
SELECT a.n(+) FROM a;
--! only in the WHERE

-- case: a lateral subquery reads the rows to its left, and a plain one cannot
CREATE TABLE t AS SELECT * FROM VALUES (1), (2) AS v (n);
SELECT t.n, l.m FROM t, LATERAL (SELECT MAX(u.n) AS m FROM t u WHERE u.n < t.n) l ORDER BY 1;
--> 1 | NULL
--> 2 | 1
SELECT t.n, l.n FROM t LEFT JOIN LATERAL (SELECT n FROM t u WHERE u.n > t.n) l ORDER BY 1;
--> 1 | 2
--> 2 | NULL
SELECT t.n FROM t LEFT JOIN LATERAL FLATTEN(IFF(n = 1, [], [0]));
--> 2
SELECT 1 FROM t, (SELECT t.n);
--! invalid identifier 'T.N'

-- case: ASOF JOIN looks either way, and checks its condition
-- source: https://docs.snowflake.com/en/sql-reference/constructs/asof-join
CREATE TABLE l AS SELECT * FROM VALUES ('a', 10), ('a', 20), ('b', 10), ('a', NULL) AS v (k, at_);
CREATE TABLE r AS SELECT * FROM VALUES ('a', 10.0), ('a', 15.5), ('a', 30) AS v (k, at_);
SELECT k, l.at_, r.at_, s.at_ FROM l ASOF JOIN r MATCH_CONDITION (l.at_ < r.at_) USING (k)
  ASOF JOIN (SELECT at_ FROM r) s MATCH_CONDITION (l.at_ >= s.at_) ORDER BY 1, 2;
--> a | 10 | 15.5 | 10
--> a | 20 | 30 | 15.5
--> a | NULL | NULL | NULL
--> b | 10 | NULL | 10
SELECT 1 FROM l ASOF JOIN r MATCH_CONDITION (r.at_ <= l.at_);
--! left table first
SELECT 1 FROM l ASOF JOIN r MATCH_CONDITION (l.at_ = r.at_);
--! syntax error
SELECT 1 FROM l ASOF JOIN r MATCH_CONDITION (l.at_ >= r.at_) ON l.k > r.k;
--! only equalities

-- case: PIVOT takes aliases, a subquery, and any aggregate
-- source: https://docs.snowflake.com/en/sql-reference/constructs/pivot
CREATE TABLE t (emp INT, amount INT, q VARCHAR);
INSERT INTO t VALUES (1, 10, 'Q1'), (1, 5, 'Q1'), (1, 7, 'Q2'), (2, 4, 'Q2'), (2, 1, NULL);
SELECT * FROM t PIVOT (SUM(amount) AS total FOR q IN (ANY ORDER BY q DESC)) ORDER BY emp;
-- columns: EMP | NULL_TOTAL | 'Q2_TOTAL' | 'Q1_TOTAL'
--> 1 | NULL | 7 | 15
--> 2 | 1 | 4 | NULL
SELECT p.* FROM t PIVOT (AVG(amount) FOR q IN ('Q1' AS first_q, 'Q2' second_q)) p ORDER BY emp;
-- columns: EMP | FIRST_Q | SECOND_Q
--> 1 | 7.5 | 7
--> 2 | NULL | 4
WITH known AS (SELECT * FROM t WHERE q IS NOT NULL)
  SELECT * FROM known PIVOT (COUNT(amount) FOR q IN (SELECT DISTINCT q FROM known ORDER BY q DESC)) ORDER BY emp;
-- columns: EMP | 'Q2' | 'Q1'
--> 1 | 1 | 2
--> 2 | 1 | 0
SELECT e, one FROM t PIVOT (MAX(amount) FOR q IN ('Q1')) AS p (e, one) ORDER BY e;
--> 1 | 10
--> 2 | NULL
SELECT "1", "2" FROM (SELECT emp, amount FROM t) PIVOT (SUM(amount) FOR emp IN (1, 2));
--> 22 | 5
SELECT * FROM t PIVOT (amount FOR q IN ('Q1'));
--! aggregate|syntax

-- case: a dynamic PIVOT follows the data
CREATE TABLE t AS SELECT 1 AS k, 5 AS n;
SELECT * FROM t PIVOT (SUM(n) FOR k IN (ANY));
--> 5
INSERT INTO t VALUES (2, 6);
SELECT * FROM t PIVOT (SUM(n) FOR k IN (ANY));
-- columns: 1 | 2
--> 5 | 6

-- case: UNPIVOT can keep NULL, rename, and be joined
-- source: https://docs.snowflake.com/en/sql-reference/constructs/unpivot
CREATE TABLE t (id INT, jan INT, feb INT, note VARCHAR);
INSERT INTO t VALUES (4, 100, NULL, 'x');
SELECT * FROM t UNPIVOT INCLUDE NULLS (sales FOR month IN (jan AS january, feb)) ORDER BY sales;
-- columns: ID | NOTE | MONTH | SALES
--> 4 | x | JANUARY | 100
--> 4 | x | FEB | NULL
SELECT u.month, t.jan FROM t UNPIVOT EXCLUDE NULLS (sales FOR month IN (jan, feb)) u JOIN t ON t.id = u.id;
--> JAN | 100
SELECT * FROM t UNPIVOT (n FOR m IN (jan, feb)) PIVOT (SUM(n) FOR m IN ('JAN'));
--> 4 | x | 100
SELECT * FROM t UNPIVOT (v FOR name IN (jan, note));
--! 'NOTE' conflicts

-- case: CONNECT BY carries the root, and filters afterwards
-- source: https://docs.snowflake.com/en/sql-reference/constructs/connect-by
CREATE TABLE staff (title VARCHAR, id INT, boss INT);
INSERT INTO staff VALUES ('head', 1, NULL), ('lead', 10, 1), ('coder', 100, 10), ('clerk', 20, 1);
SELECT s.title, CONNECT_BY_ROOT title AS top, LEVEL AS depth, SYS_CONNECT_BY_PATH(id, '>') AS path FROM staff s
  START WITH title = 'head' CONNECT BY PRIOR id = s.boss ORDER BY path;
--> head | head | 1 | >1
--> lead | head | 2 | >1>10
--> coder | head | 3 | >1>10>100
--> clerk | head | 2 | >1>20
SELECT * FROM staff WHERE title <> 'lead' AND LEVEL > 1 START WITH id = 100 CONNECT BY id = PRIOR boss;
--> head | 1 | NULL
SELECT * FROM staff START WITH id = 100 CONNECT BY id = PRIOR boss WHERE LEVEL = 2;
--> lead | 10 | 1
SELECT id FROM staff START WITH id = 1 CONNECT BY boss = PRIOR id, title > PRIOR title ORDER BY LEVEL, id;
--> 1
--> 10
SELECT id FROM staff START WITH id = 1 CONNECT BY id = PRIOR id + boss;
--! PRIOR before an operation
SELECT SYS_CONNECT_BY_PATH(id, '/') FROM staff;
--! only with CONNECT BY

-- case: SAMPLE takes a share or a number of rows
-- source: https://docs.snowflake.com/en/sql-reference/constructs/sample
CREATE TABLE t AS SELECT SEQ4() AS n FROM TABLE(GENERATOR(ROWCOUNT => 2000));
SET share = 50;
SELECT (SELECT COUNT(*) FROM t SAMPLE (7 ROWS)), (SELECT COUNT(*) FROM t TABLESAMPLE (100)), (SELECT COUNT(*) FROM t SAMPLE ROW (0)),
    (SELECT COUNT(x.n) BETWEEN 800 AND 1200 FROM t AS x SAMPLE BERNOULLI ($share)), (SELECT COUNT(*) FROM (SELECT 1) SAMPLE (5 ROWS));
--> 7 | 2000 | 0 | true | 1
SELECT (SELECT SUM(n) FROM t SAMPLE SYSTEM (20.5) SEED (8)) = (SELECT SUM(n) FROM t SAMPLE BLOCK (20.5) REPEATABLE (8)),
    (SELECT COUNT(*) BETWEEN 300 AND 520 FROM t SAMPLE SYSTEM (20.5) SEED (9));
--> true | true
SELECT * FROM t SAMPLE SYSTEM (10 ROWS);
--! fixed size
SELECT * FROM t SAMPLE (101);
--! from 0 to 100

-- case: the SEQ functions number any rows, and wrap around
-- source: https://docs.snowflake.com/en/sql-reference/functions/seq1
SELECT SEQ1(), SEQ1(1), SEQ2(0), SEQ8() AS n FROM TABLE(GENERATOR(ROWCOUNT => 132)) WHERE n IN (127, 128) ORDER BY n;
--> 127 | 127 | 127 | 127
--> 0 | -128 | 128 | 128
SELECT SUM(SEQ4()), MAX(SEQ4()) FROM (VALUES (1), (2)), TABLE(GENERATOR(ROWCOUNT => 2));
--> 6 | 3
SELECT ROW_NUMBER() OVER (ORDER BY SEQ4()), column1 FROM VALUES ('a'), ('b'), ('c') WHERE SEQ4() < 2 ORDER BY 1;
--> 1 | a
--> 2 | b
SELECT COUNT(*) FROM TABLE(GENERATOR());
--> 0

-- case: TABLE names a table by a string or a variable
CREATE TABLE t AS SELECT 1 AS n;
SET name = 'public.t';
SELECT a.n, t.$1 FROM TABLE('t') a, TABLE($name);
-- columns: N | $1
--> 1 | 1

-- case: a LIMIT holds above an outer join with a shared, empty subquery
CREATE TABLE t AS SELECT * FROM VALUES (1), (2), (3) AS v (n);
CREATE VIEW joined AS WITH none AS (SELECT n FROM t WHERE n > 9)
  SELECT t.n FROM t LEFT JOIN none a ON a.n = t.n LEFT JOIN none b ON b.n = t.n;
SELECT (SELECT COUNT(*) FROM (SELECT n FROM joined LIMIT 2)), EXISTS (SELECT 1 FROM joined);
--> 2 | true
SELECT n FROM joined ORDER BY n DESC LIMIT 1;
--> 3

-- case: clauses that are refused by name
CREATE TABLE t (n INT);
SELECT * FROM t RESAMPLE (USING n INCREMENT BY 1);
--! RESAMPLE is not supported
SELECT * FROM t FOR UPDATE;
--! FOR UPDATE.*not supported

-- case: a query also looks in PUBLIC, and a write does not
-- source: https://docs.snowflake.com/en/sql-reference/name-resolution
CREATE TABLE t AS SELECT '2024-01-01 10:00:00 +05:00' AS s;
CREATE SCHEMA other;
SELECT MAX(s::TIMESTAMP_TZ) FROM t;
--> 2024-01-01 10:00:00+05
DELETE FROM t;
--! TEST_DB.OTHER.T' does not exist

-- case: GENERATOR ignores a NULL, and a time limit that it cannot reach
-- source: https://docs.snowflake.com/en/sql-reference/functions/generator
SELECT (SELECT COUNT(*) FROM TABLE(GENERATOR(ROWCOUNT => NULL))), COUNT(*) FROM TABLE(GENERATOR(ROWCOUNT => 4, TIMELIMIT => 9));
--> 0 | 4

-- case: a clause is refused in the words that it was written in
CREATE STAGE s DIRECTORY = (ENABLE = TRUE);
CREATE TABLE t (i INT);
SELECT * FROM DIRECTORY(@s) AT (OFFSET => -1);
--! AT \(OFFSET => -1\) on DIRECTORY.* is not supported
MERGE INTO t USING t AS u ON TRUE WHEN NOT MATCHED BY SOURCE THEN DELETE;
--! BY SOURCE in MERGE is not supported
SELECT * FROM TABLE(FLATTEN([1])) WITH ORDINALITY;
--! WITH ORDINALITY is not supported
