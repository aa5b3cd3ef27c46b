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
