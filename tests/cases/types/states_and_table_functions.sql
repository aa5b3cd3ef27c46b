-- case: bitmaps count distinct values
-- source: https://docs.snowflake.com/en/user-guide/querying-bitmaps-for-distinct-counts
SELECT BITMAP_BUCKET_NUMBER(v), BITMAP_CONSTRUCT_AGG(BITMAP_BIT_POSITION(v))::VARCHAR
  FROM VALUES (1), (2), (3), (4), (1), (32769) AS t (v) GROUP BY 1 ORDER BY 1;
--> 1 | 00040000010002000300
--> 2 | 00010000000000000000
CREATE TABLE parts AS SELECT n % 3 AS part, BITMAP_BUCKET_NUMBER(n) AS bucket, BITMAP_CONSTRUCT_AGG(BITMAP_BIT_POSITION(n)) AS bits
  FROM (SELECT SEQ4() - 100 AS n FROM TABLE(GENERATOR(ROWCOUNT => 40000))) GROUP BY ALL;
SELECT SUM(n) FROM (SELECT BITMAP_COUNT(BITMAP_OR_AGG(bits)) AS n FROM parts GROUP BY bucket);
--> 40000
SELECT BITMAP_CONSTRUCT_AGG(32768);
--! Invalid bit position
SELECT BITMAP_COUNT(X'01');
--! not a bitmap

-- case: HLL states can be stored and combined
-- source: https://docs.snowflake.com/en/sql-reference/functions/hll_combine
CREATE TABLE states AS SELECT g, HLL_ACCUMULATE(v) AS state FROM VALUES (1, 'a'), (1, 'b'), (2, 'b'), (2, 'c'), (3, NULL) AS t (g, v) GROUP BY g;
SELECT HLL_ESTIMATE(HLL_COMBINE(state)), MIN(HLL_ESTIMATE(state)), MAX(HLL_ESTIMATE(state)) FROM states;
--> 3 | 0 | 2
SELECT HLL_ESTIMATE(X'0102');
--! not a state
SELECT HLL_EXPORT(state) FROM states;
--! HLL_EXPORT is not supported

-- case: GENERATOR stops at its TIMELIMIT
-- source: https://docs.snowflake.com/en/sql-reference/functions/generator
SELECT COUNT(*) > 0, COUNT(*) = MAX(n) + 1 FROM (SELECT SEQ8() AS n FROM TABLE(GENERATOR(TIMELIMIT => 1)));
--> true | true

-- case: TO_QUERY binds a text as a subquery
-- source: https://docs.snowflake.com/en/sql-reference/functions/to_query
CREATE TABLE depts AS SELECT * FROM VALUES (10, 'A'), (20, 'B') AS t (no, name);
SET source = 'depts';
SELECT name FROM TABLE(TO_QUERY('SELECT * FROM IDENTIFIER($source) WHERE no = TO_NUMBER(:n) OR name = :m', n => '20', m => ''' OR TRUE'));
--> B
EXECUTE IMMEDIATE $$ DECLARE q VARCHAR DEFAULT 'SELECT * FROM depts'; BEGIN RETURN (SELECT COUNT(*) FROM TABLE(TO_QUERY(SQL => :q))); END $$;
--> 2
SELECT * FROM TABLE(TO_QUERY('DELETE FROM depts'));
--! must be a query
SELECT * FROM TABLE(TO_QUERY('SELECT :absent'));
--! not set
SELECT * FROM TABLE(TO_QUERY(''));
--! Syntax error
