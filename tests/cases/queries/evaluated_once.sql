-- case: a predicate draws a random operand once
CREATE VIEW many AS SELECT 1 AS one FROM TABLE(GENERATOR(ROWCOUNT => 1000));
SELECT COUNT(*) FROM many WHERE UNIFORM(1, 2, RANDOM())::STRING LIKE ANY ('1', '2');
--> 1000
SELECT COUNT(*) FROM many WHERE (UNIFORM(1, 2, RANDOM()), 0) IN ((1, 0), (2, 0));
--> 1000
SELECT COUNT(LEAST_IGNORE_NULLS(UNIFORM(1, 2, RANDOM())::VARCHAR COLLATE 'en-ci', 'z')) FROM many;
--> 1000
SELECT COUNT(CASE UNIFORM(1, 2, RANDOM()) WHEN 1 THEN 'a' WHEN 2 THEN (SELECT 'b') END) FROM many;
--> 1000
SELECT COUNT(*) FROM many WHERE (UNIFORM(1, 2, RANDOM()), 0) IN (SELECT one, 0);
--! among several columns IN a correlated subquery is not supported

-- case: a sequence moves by one for each row, whatever is done with its value
CREATE SEQUENCE q;
CREATE TABLE three AS SELECT column1 AS n FROM VALUES (1), (2), (3);
SELECT GREATEST_IGNORE_NULLS(q.NEXTVAL::VARIANT, 0::VARIANT)::INT;
--> 1
SELECT AVG(q.NEXTVAL) FROM three;
--> 3
SELECT COUNT(*) FROM three WHERE q.NEXTVAL > ALL (SELECT n + 2 FROM three);
--> 2
SELECT SUM(NULLIF(q.NEXTVAL, 9)) FROM three;
--> 18
SELECT q.NEXTVAL;
--> 11

-- case: a branch that is not taken is not evaluated beside a random subject
CREATE SEQUENCE q;
CREATE TABLE zeros AS SELECT 0 AS z;
SELECT DECODE(UNIFORM(1, 2, RANDOM()), 1, 7, 2, 7, 3, q.NEXTVAL, 1 / z), IFF(z = 0, 7, NULLIF(q.NEXTVAL, 0)) FROM zeros;
--> 7 | 7
SELECT COALESCE(z, DIV0(q.NEXTVAL, 2)), q.NEXTVAL FROM zeros;
--> 0 | 1

-- case: the body of a lambda is evaluated for each element
CREATE SEQUENCE q;
SELECT TRANSFORM([0, 0, 0], x -> NULLIF(q.NEXTVAL, 2));
--> [1, null, 3]

-- case: a function in SQL gets one value of a volatile argument
CREATE SEQUENCE q;
CREATE FUNCTION thrice(n INT) RETURNS INT AS 'n + n + n * (SELECT 1)';
SELECT thrice(thrice(q.NEXTVAL)), q.NEXTVAL > 0;
--> * | true
SELECT q.NEXTVAL;
--> 3

-- case: FLATTEN evaluates its input once
CREATE SEQUENCE q;
CREATE TABLE two AS SELECT column1 AS n FROM VALUES (1), (2);
SELECT COUNT_IF(f.value = f.this[0]), MAX(f.value::INT) FROM two, LATERAL FLATTEN([q.NEXTVAL]) AS f;
--> 2 | 2
SELECT value, this FROM TABLE(FLATTEN([q.NEXTVAL]));
--> 3 | [3]

-- case: MERGE decides once which clause a row takes
CREATE TABLE t AS SELECT SEQ4() AS k, 0 AS a, 0 AS b FROM TABLE(GENERATOR(ROWCOUNT => 200));
MERGE INTO t USING (SELECT k FROM t) AS s ON t.k = s.k
  WHEN MATCHED AND RANDOM() > 0 THEN UPDATE SET a = 1, b = 1 WHEN MATCHED THEN UPDATE SET a = 2, b = 2;
SELECT COUNT_IF(a = b), COUNT(DISTINCT a) FROM t;
--> 200 | 2

-- case: QUALIFY may name the alias of a window that is ordered at random
SELECT COUNT(*) FROM (SELECT column1, ROW_NUMBER() OVER (ORDER BY RANDOM()) AS rn FROM VALUES (1), (2), (3) QUALIFY rn = 1);
--> 1

-- case: QUALIFY may name the alias of a large window
CREATE TABLE posts AS SELECT column1 AS day, column2 AS pay FROM VALUES (1, 10), (2, 10), (3, 20);
SELECT day FROM (SELECT day, pay / 1 + pay / 2 + pay / 3 + pay / 4 + pay / 5 + pay / 6 + pay / 7 + pay / 8 AS k,
  COALESCE(LAG(k) OVER (ORDER BY day), k) AS earlier FROM posts QUALIFY earlier != k);
--> 3

-- case: HAVING sees the value that a volatile alias shows
CREATE TABLE many AS SELECT SEQ4() AS k FROM TABLE(GENERATOR(ROWCOUNT => 200));
SELECT MIN(drawn) FROM (SELECT k, COUNT(*) + UNIFORM(0, 1, RANDOM()) AS drawn FROM many GROUP BY k HAVING drawn = 2);
--> 2

-- case: a plain value cannot be compared with an array or an object
-- source: https://docs.snowflake.com/en/sql-reference/data-type-conversion
SELECT 1 IN (ARRAY_CONSTRUCT(1, 2));
--! Can not convert a value of type ARRAY
SELECT 'a' NOT IN (['a']);
--! Can not convert a value of type ARRAY
SELECT 1 IN (SELECT [1, 2]);
--! Can not convert a value of type ARRAY
SELECT {'a': 1} = '{"a": 1}';
--! Can not convert a value of type OBJECT
SELECT 1 IN (** [1, 2]), [1] IN ([1], [2]), PARSE_JSON('[1]') = [1], [1] = NULL;
--> true | true | true | NULL
