-- MATCH_RECOGNIZE.

-- case: one row sums up each dip, and the next may start where it ends
-- source: https://docs.snowflake.com/en/sql-reference/constructs/match_recognize
CREATE TABLE t AS SELECT 'a' AS site, index AS day, value::INT AS depth FROM TABLE(FLATTEN([9, 5, 6, 8, 7, 3, 4]))
  UNION ALL SELECT 'b', index, value::INT FROM TABLE(FLATTEN([1, 2, 1, 2]));
SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY site ORDER BY day
    MEASURES MATCH_NUMBER() AS n, FIRST(day) AS since, LAST(day) AS until, COUNT(fall.*) AS falls, fall.depth AS low
    AFTER MATCH SKIP TO rise PATTERN (peak fall+ rise+)
    DEFINE fall AS depth < LAG(depth), rise AS rise.depth > LAG(depth)) ORDER BY 1, 2;
-- columns: SITE | N | SINCE | UNTIL | FALLS | LOW
--> a | 1 | 0 | 3 | 1 | 5
--> a | 2 | 3 | 6 | 2 | 3
--> b | 1 | 1 | 3 | 1 | 1

-- case: measures of all rows are running unless they are FINAL, and NULL outside a match
CREATE TABLE t AS SELECT index AS i, value::INT AS n FROM TABLE(FLATTEN([1, 20, 30, 2]));
SELECT m.* FROM t MATCH_RECOGNIZE (ORDER BY i
    MEASURES CLASSIFIER() AS c, MATCH_SEQUENCE_NUMBER() AS k, SUM(n) AS so_far, FINAL SUM(n) AS total, COUNT(*) AS seen
    ALL ROWS PER MATCH WITH UNMATCHED ROWS PATTERN (big{2,}) DEFINE big AS n > 9) AS m ORDER BY i;
--> 0 | 1 | NULL | NULL | NULL | NULL | NULL
--> 1 | 20 | BIG | 1 | 20 | 50 | 1
--> 2 | 30 | BIG | 2 | 50 | 50 | 2
--> 3 | 2 | NULL | NULL | NULL | NULL | NULL

-- case: an empty match has a number, even where it is left out
CREATE TABLE t AS SELECT index AS i, value::INT AS n FROM TABLE(FLATTEN([1, 2, 30]));
SELECT i, k FROM t MATCH_RECOGNIZE (ORDER BY i MEASURES MATCH_NUMBER() AS k ALL ROWS PER MATCH OMIT EMPTY MATCHES
    PATTERN (big*) DEFINE big AS n > AVG(n) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING));
--> 2 | 3
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i MEASURES MATCH_NUMBER() AS k, COUNT(*) AS size, FIRST(n) AS head
    PATTERN ((big*)*) DEFINE big AS n > 9) ORDER BY k;
--> 1 | 0 | NULL
--> 2 | 0 | NULL
--> 3 | 1 | 30

-- case: anchors, reluctance, exclusion, permutation and overlap
CREATE TABLE t AS SELECT index AS i, value AS s FROM TABLE(SPLIT_TO_TABLE('a,x,b,a,b', ','));
SELECT i FROM t MATCH_RECOGNIZE (ORDER BY i ALL ROWS PER MATCH PATTERN (^ a {- other*? -} b)
    DEFINE a AS s = 'a', b AS s = 'b') ORDER BY i;
--> 1
--> 3
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i MEASURES FIRST(i) AS head AFTER MATCH SKIP TO NEXT ROW PATTERN (PERMUTE(a, b))
    DEFINE a AS s = 'a', b AS s = 'b') ORDER BY 1;
--> 3
--> 4
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i MEASURES COUNT(*) AS size PATTERN ((a | b){1,4} $) DEFINE a AS s = 'a', b AS s = 'b');
--> 3

-- case: what MATCH_RECOGNIZE refuses
CREATE TABLE t AS SELECT 1 AS i;
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i PATTERN (a) DEFINE a AS TRUE);
--! no columns
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i ALL ROWS PER MATCH PATTERN (a b | c) DEFINE a AS TRUE);
--! sequence beside
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i ALL ROWS PER MATCH PATTERN (a b) DEFINE b AS i > a.i);
--! another symbol's column
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i ALL ROWS PER MATCH AFTER MATCH SKIP TO FIRST a PATTERN (a) DEFINE a AS TRUE);
--! first row of the match
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i ALL ROWS PER MATCH PATTERN (a{) DEFINE a AS TRUE);
--! syntax error

-- case: RUNNING and FINAL belong to the call that follows, anywhere in a measure
CREATE TABLE t AS SELECT index + 1 AS i FROM TABLE(FLATTEN([0, 0, 0]));
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i
    MEASURES 1 + FINAL LAST(i) AS past, FINAL SUM(i) - RUNNING SUM(i) AS to_come, FINAL MAX_BY(-i, i) AS tail
    ALL ROWS PER MATCH PATTERN (a+) DEFINE a AS RUNNING LAST(i) > 0) ORDER BY i;
--> 1 | 4 | 5 | -3
--> 2 | 4 | 3 | -3
--> 3 | 4 | 0 | -3
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i ALL ROWS PER MATCH PATTERN (a+) DEFINE a AS FINAL LAST(i) > 0);
--! only in MEASURES
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i MEASURES FINAL CLASSIFIER() AS c ALL ROWS PER MATCH PATTERN (a+) DEFINE a AS TRUE);
--! FINAL CLASSIFIER.* not supported
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY i MEASURES FINAL i AS n ALL ROWS PER MATCH PATTERN (a+) DEFINE a AS TRUE);
--! before a function
