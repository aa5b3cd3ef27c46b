-- FLATTEN, SPLIT_TO_TABLE and STRTOK_SPLIT_TO_TABLE.

-- case: a missing element has no row, and JSON null has one
-- source: https://docs.snowflake.com/en/sql-reference/functions/flatten
SELECT seq, path, index, value FROM TABLE(FLATTEN(PARSE_JSON('[1, ,null]')));
--> 1 | [0] | 0 | 1
--> 1 | [2] | 2 | null
SELECT COUNT(*) FROM TABLE(FLATTEN(5::VARIANT));
--> 0

-- case: OUTER shows an empty container in THIS
-- source: https://docs.snowflake.com/en/sql-reference/functions/flatten
SELECT * FROM TABLE(FLATTEN(INPUT => PARSE_JSON('[]'), OUTER => TRUE));
--> 1 | NULL | (empty) | NULL | NULL | []
SELECT key, value, this FROM TABLE(FLATTEN(INPUT => {'a': 1}, PATH => 'b', OUTER => TRUE, RECURSIVE => TRUE));
--> NULL | NULL | NULL

-- case: RECURSIVE goes depth first and gives each row its own container
SELECT path, value, this FROM TABLE(FLATTEN({'x': {'a b': ['2024-01-01'::DATE], 'c': 0.00001}}, 'x', FALSE, TRUE, 'both'));
--> x['a b'] | ["2024-01-01"] | {"a b": ["2024-01-01"], "c": 0.00001}
--> x['a b'][0] | "2024-01-01" | ["2024-01-01"]
--> x.c | 0.00001 | {"a b": ["2024-01-01"], "c": 0.00001}
SELECT path FROM TABLE(FLATTEN({'x': {'a b': 1, 'c': 2}}, 'x'));
--> x['a b']
--> x.c

-- case: bad arguments are named
SELECT * FROM TABLE(FLATTEN('[1]'));
--! invalid argument types
SELECT * FROM TABLE(FLATTEN([1], MODE => 'ALL'));
--! mode 'ALL'
SELECT * FROM TABLE(FLATTEN(PATH => 'a'));
--! INPUT

-- case: SEQ tells apart the inputs of a second FLATTEN
CREATE TABLE t AS SELECT [[1, 1], [1, 1]] AS a UNION ALL SELECT [[1, 1], [1, 1]];
SELECT COUNT(*), COUNT(DISTINCT f.seq), COUNT(DISTINCT g.seq) FROM t, LATERAL FLATTEN(a) f, LATERAL FLATTEN(f.value) g;
--> 8 | 2 | 4
SELECT * EXCLUDE (a, this) FROM t, TABLE(FLATTEN(a)) WHERE index = 1 ORDER BY seq;
--> 1 | NULL | [1] | 1 | [1, 1]
--> 2 | NULL | [1] | 1 | [1, 1]

-- case: FLATTEN works after a join, in a subquery and in DML
CREATE TABLE t (id INT, tags ARRAY);
INSERT INTO t SELECT 1, ['a', 'b'] UNION ALL SELECT 2, ['c'];
SELECT u.id, f.value::VARCHAR FROM t JOIN t AS u ON u.id = t.id + 1, LATERAL FLATTEN(u.tags) f;
--> 2 | c
SELECT id, ARRAY_AGG(UPPER(value)) WITHIN GROUP (ORDER BY index DESC) FROM t CROSS JOIN LATERAL FLATTEN(tags) GROUP BY id ORDER BY id;
--> 1 | ["B", "A"]
--> 2 | ["C"]
SELECT value FROM TABLE(FLATTEN((SELECT MAX(tags) FROM t)));
--> "c"
DELETE FROM t WHERE id IN (SELECT value::INT FROM TABLE(FLATTEN([2, 3])));
SELECT id FROM t;
--> 1

-- case: STRTOK_SPLIT_TO_TABLE drops empty tokens and SPLIT_TO_TABLE keeps them
-- source: https://docs.snowflake.com/en/sql-reference/functions/strtok_split_to_table
CREATE TABLE t (s VARCHAR);
INSERT INTO t VALUES ('a  b'), ('f|g'), ('');
SELECT * FROM t, LATERAL STRTOK_SPLIT_TO_TABLE(s) ORDER BY seq, index;
--> a  b | 1 | 1 | a
--> a  b | 1 | 2 | b
--> f|g | 2 | 1 | f|g
SELECT COUNT(*) FROM t, LATERAL STRTOK_SPLIT_TO_TABLE(s, ' |');
--> 4
SELECT COUNT(*) FROM t, TABLE(SPLIT_TO_TABLE(s, ' '));
--> 5
SELECT COUNT(*) FROM t LEFT JOIN LATERAL STRTOK_SPLIT_TO_TABLE(s, ' |');
--> 4

-- case: members come in order, whatever stands before and after
CREATE TABLE t AS SELECT 1 AS id, '[1, 2, 3]' AS j UNION ALL SELECT 2, '[4, 5]';
WITH parsed AS (SELECT id, PARSE_JSON(j) AS v FROM t)
  SELECT LISTAGG(f.value || u.id, ' ') FROM parsed, LATERAL FLATTEN(v) f, (SELECT 0 AS id) u WHERE f.value <> 2;
--> 10 30 40 50
SELECT t.*, f.index FROM t, LATERAL FLATTEN(PARSE_JSON($2)) f WHERE id = 2;
--> 2 | [4, 5] | 0
--> 2 | [4, 5] | 1

-- case: a join with a condition works, without SEQ
CREATE TABLE t AS SELECT 1 AS id, [1, 2] AS a;
SELECT f.index FROM t JOIN LATERAL FLATTEN(a) f ON f.value > id;
--> 1
SELECT f.seq FROM t JOIN LATERAL FLATTEN(a) f ON f.value > id;
--! SEQ.*not supported

-- case: a recursive FLATTEN gives each member its own THIS, among keys and strings that look like it
SELECT path, TO_JSON(this) FROM TABLE(FLATTEN(PARSE_JSON('{"[1]": "é[1]", "a": [1], "b": [[1], {"c": "ü"}]}'), RECURSIVE => TRUE))
  WHERE path LIKE '_[%' ORDER BY path;
--> a[0] | [1]
--> b[0] | [[1],{"c":"ü"}]
--> b[0][0] | [1]
--> b[1] | [[1],{"c":"ü"}]
--> b[1].c | {"c":"ü"}
