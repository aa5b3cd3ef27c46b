-- Rules of the loading page, one by one.

-- case: a row that breaks a CHECK constraint is a row error, which validation does not list
-- source: https://docs.snowflake.com/en/sql-reference/constraints-overview
-- file: in/a.csv
--| 1,5
--| 2,-5
--| 3,
--| x,-1
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE TABLE stock (id INT, qty INT, CONSTRAINT positive CHECK (qty > 0));
COPY INTO stock FROM @inbox;
--! CHECK constraint POSITIVE[\s\S]*a\.csv', line 2
COPY INTO stock FROM @inbox VALIDATION_MODE = RETURN_ERRORS;
--> * | * | 4 | * | * | * | * | * | * | * | * | *
COPY INTO stock FROM @inbox ON_ERROR = SKIP_FILE;
--> * | LOAD_FAILED | 4 | 0 | 1 | 2 | * | 2 | * | *
COPY INTO stock FROM @inbox ON_ERROR = CONTINUE;
--> * | PARTIALLY_LOADED | 4 | 2 | 4 | 2 | * | 2 | * | *
SELECT id FROM stock ORDER BY id;
--> 1
--> 3

-- case: an unlisted NOT NULL column without a default makes every row an error
-- file: in/a.csv
--| 1
--| 2
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE TABLE t (id INT, must STRING NOT NULL);
COPY INTO t (id) FROM @inbox ON_ERROR = CONTINUE;
--> * | LOAD_FAILED | 2 | 0 | * | 2 | * | 1 | * | *

-- case: a column that the files do not name is NULL
-- file: in/a.json
--| {"ID": 1, "name": "a", "V": null}
CREATE STAGE inbox URL = 'file://{dir}/in/' FILE_FORMAT = (TYPE = JSON);
CREATE TABLE t (id INT, name STRING, v VARIANT);
COPY INTO t FROM @inbox MATCH_BY_COLUMN_NAME = CASE_SENSITIVE;
SELECT id, name FROM t;
--> 1 | NULL

-- case: JSON's NULL_IF converts numbers too
-- file: in/a.json
--| {"a": 2, "b": "2", "c": 3}
CREATE STAGE inbox URL = 'file://{dir}/in/' FILE_FORMAT = (TYPE = JSON NULL_IF = ('2'));
CREATE TABLE t (a INT, b STRING, c INT);
COPY INTO t FROM @inbox MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE;
SELECT * FROM t;
--> NULL | NULL | 3

-- case: Parquet's NULL_IF converts numbers too
CREATE STAGE s FILE_FORMAT = (TYPE = PARQUET);
COPY INTO @s FROM (SELECT 2 AS a, '2' AS b, 3 AS c) HEADER = TRUE;
CREATE TABLE t (a INT, b STRING, c INT);
COPY INTO t FROM @s FILE_FORMAT = (TYPE = PARQUET NULL_IF = ('2')) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE;
SELECT * FROM t;
--> NULL | NULL | 3

-- case: every type unloads and loads back, in each format
CREATE TABLE src (i INT, big INT, n NUMBER(20, 4), f FLOAT, b BOOLEAN, s STRING, x BINARY, d DATE, t TIME, ts TIMESTAMP_NTZ, v VARIANT, a ARRAY);
INSERT INTO src SELECT 1, 123456789012345678901234567890, 1234567890123456.7891, 0.1e0 + 0.2e0, TRUE, 'a,"b"\n\\N\\', TO_BINARY('00ff'), '2030-01-07', '09:30:00', '2030-01-07 09:30:00.123', PARSE_JSON('{"k": [1, "x,y"]}'), [1, 2];
INSERT INTO src (i) VALUES (2);
INSERT INTO src (i, s) VALUES (4, ' "a\r');
CREATE STAGE s;
CREATE TABLE dst LIKE src;
COPY INTO @s/plain/ FROM src;
COPY INTO dst FROM @s/plain/;
SELECT i FROM (SELECT * FROM src MINUS SELECT * FROM dst);
--> (no rows)
TRUNCATE dst;
COPY INTO @s/pq/ FROM src FILE_FORMAT = (TYPE = PARQUET) HEADER = TRUE;
COPY INTO dst FROM @s/pq/ FILE_FORMAT = (TYPE = PARQUET BINARY_AS_TEXT = FALSE) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE;
SELECT i FROM (SELECT * FROM src MINUS SELECT * FROM dst);
--> (no rows)
TRUNCATE dst;
COPY INTO @s/js/ FROM (SELECT OBJECT_CONSTRUCT(*) FROM src) FILE_FORMAT = (TYPE = JSON);
COPY INTO dst FROM @s/js/ FILE_FORMAT = (TYPE = JSON) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE;
SELECT i FROM (SELECT * FROM src MINUS SELECT * FROM dst);
--> (no rows)
TRUNCATE dst;
COPY INTO @s/quoted/ FROM src FILE_FORMAT = (FIELD_OPTIONALLY_ENCLOSED_BY = '"');
COPY INTO dst FROM @s/quoted/ FILE_FORMAT = (FIELD_OPTIONALLY_ENCLOSED_BY = '"');
SELECT i FROM (SELECT * FROM src MINUS SELECT * FROM dst);
--> (no rows)

-- case: unloading names its files by format, compression and path
CREATE STAGE s;
COPY INTO @s/none FROM (SELECT 1 WHERE FALSE);
COPY INTO @s/a/ FROM (SELECT 1);
-- columns: rows_unloaded | input_bytes | output_bytes
--> 1 | 2 | *
COPY INTO @s/b/part FROM (SELECT 1) FILE_FORMAT = (COMPRESSION = NONE);
COPY INTO @s/c/ FROM (SELECT {'a': 1}) FILE_FORMAT = (TYPE = JSON);
COPY INTO @s/d/ FROM (SELECT 1 AS n) FILE_FORMAT = (TYPE = PARQUET);
COPY INTO @s/e/ FROM (SELECT 1) SINGLE = TRUE;
LIST @s;
--> s/a/data_0_0_0.csv.gz | * | * | *
--> s/b/part_0_0_0.csv | 2 | * | *
--> s/c/data_0_0_0.json.gz | * | * | *
--> s/d/data_0_0_0.snappy.parquet | * | * | *
--> s/e/data | * | * | *
SELECT $1 FROM @s/e/;
--> 1
CREATE FILE FORMAT pq TYPE = PARQUET;
SELECT $1 FROM @s/d/ (FILE_FORMAT => 'pq');
--> {"_COL_0": 1}

-- case: unloading writes the first NULL_IF and doubles the quote
CREATE STAGE s;
CREATE FILE FORMAT whole FIELD_DELIMITER = NONE NULL_IF = () ESCAPE_UNENCLOSED_FIELD = NONE;
COPY INTO @s/a FROM (SELECT NULL, 'a"b', '', 1) FILE_FORMAT = (NULL_IF = ('nil', 'x') FIELD_OPTIONALLY_ENCLOSED_BY = '"');
SELECT $1 FROM @s/a (FILE_FORMAT => whole);
--> nil,"a""b","",1
COPY INTO @s/b FROM (SELECT NULL, '', 1) FILE_FORMAT = (EMPTY_FIELD_AS_NULL = FALSE);
SELECT $1 FROM @s/b (FILE_FORMAT => whole);
--> \N,,1
COPY INTO @s/c FROM (SELECT 2 AS n UNION ALL SELECT 1 ORDER BY n) HEADER = TRUE;
SELECT $1 FROM @s/c ORDER BY METADATA$FILE_ROW_NUMBER;
--> N
--> 1
--> 2

-- case: the table's format is the last resort, and COPY without FROM reads the table's stage
-- file: a.csv
--| 1;x
CREATE TABLE t (id INT, v STRING) STAGE_FILE_FORMAT = (TYPE = CSV FIELD_DELIMITER = ';');
PUT file://{dir}/a.csv @%t;
COPY INTO t;
--> a.csv.gz | LOADED | 1 | 1 | 1 | 0 | NULL | NULL | NULL | NULL
CREATE STAGE s FILE_FORMAT = (FIELD_DELIMITER = '|');
PUT file://{dir}/a.csv @s;
COPY INTO t FROM @s;
--! number of columns
CREATE STAGE bare;
PUT file://{dir}/a.csv @bare;
COPY INTO t FROM @bare;
--> bare/a.csv.gz | LOADED | 1 | 1 | 1 | 0 | NULL | NULL | NULL | NULL

-- case: options take commas, quotes and any letter case
-- file: in/a.csv
--| h
--| 'a^b'^NULL
CREATE FILE FORMAT f type = 'csv', field_delimiter = '0x5e', skip_header = 1, field_optionally_enclosed_by = '0x27', null_if = ('NULL', ''), compression = 'auto', record_delimiter = '\n', escape = 'NONE', escape_unenclosed_field = '\134', date_format = 'AUTO', encoding = 'utf-8';
CREATE STAGE s URL = 'file://{dir}/in/' FILE_FORMAT = 'f';
CREATE TABLE t (a STRING, b INT);
COPY INTO t FROM '@s/a.csv' on_error = 'skip_file_2', force = true;
COPY INTO t FROM @test_db.public.s FILE_FORMAT = (FORMAT_NAME = test_db.public.f) FORCE = TRUE;
COPY INTO t FROM @s FILE_FORMAT = f FORCE = TRUE ON_ERROR = 'SKIP_FILE_10%';
COPY INTO t FROM @s FILES = ('a.csv') PATTERN = 'zzz' FORCE = TRUE;
SELECT a, b, COUNT(*) FROM t GROUP BY ALL;
--> a^b | NULL | 4
SELECT $1 FROM @s (FILE_FORMAT => 'test_db.public.f');
--> a^b
SELECT $1 FROM @s (FILE_FORMAT => test_db.public.f) AS x;
--> a^b
SELECT COUNT(*) FROM @s;
--> 1

-- case: a changed file loads again, and replacing the table forgets
-- file: in/a.csv
--| 1
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE TABLE t (id INT);
COPY INTO t FROM @s;
-- file: in/a.csv
--| 2
COPY INTO t FROM @s RETURN_FAILED_ONLY = TRUE;
--> (no rows)
ALTER TABLE t RENAME TO u;
COPY INTO u FROM @s;
--> Copy executed with 0 files processed.
CREATE TABLE c CLONE u;
COPY INTO c FROM @s;
--> * | LOADED | 1 | 1 | 1 | 0 | NULL | NULL | NULL | NULL
INSERT OVERWRITE INTO u VALUES (9);
CREATE OR REPLACE TABLE u (id INT);
COPY INTO u FROM @s;
--> * | LOADED | 1 | 1 | 1 | 0 | NULL | NULL | NULL | NULL

-- case: text is cut by TRUNCATECOLUMNS or ENFORCE_LENGTH
-- file: in/a.csv
--| éèêë
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE TABLE t (v VARCHAR(2));
COPY INTO t FROM @s TRUNCATECOLUMNS = TRUE;
COPY INTO t FROM @s ENFORCE_LENGTH = FALSE FORCE = TRUE;
COPY INTO t FROM (SELECT UPPER($1) FROM @s) TRUNCATECOLUMNS = TRUE FORCE = TRUE;
SELECT v FROM t ORDER BY v;
--> ÉÈ
--> éè
--> éè

-- case: fields convert to booleans, times, binary, zones and variants
-- file: in/a.csv
--| yes|09:30|YWI=|2030-01-07 09:30:00 +02:00|{"a": 1}|1.5|1893456000|07-Jan-2030
--| 0|9:30:01 PM||2030-01-07T09:30:00Z|[1]|-2.5|2030-01-07|01/07/2030
CREATE STAGE s URL = 'file://{dir}/in/' FILE_FORMAT = (FIELD_DELIMITER = '|' BINARY_FORMAT = BASE64);
CREATE TABLE t (b BOOLEAN, t TIME, x BINARY, z TIMESTAMP_TZ, v VARIANT, i INT, ts TIMESTAMP, d DATE);
COPY INTO t FROM @s;
SELECT * FROM t ORDER BY i DESC;
--> true | 09:30:00 | \x6162 | 2030-01-07 09:30:00+02 | {"a": 1} | 2 | 2030-01-01 00:00:00 | 2030-01-07
--> false | 21:30:01 | NULL | 2030-01-07 09:30:00+00 | [1] | -3 | 2030-01-07 00:00:00 | 2030-01-07

-- case: a format's DATE_FORMAT is not applied to TO_DATE, and the session's is the fallback
-- file: in/a.csv
--| 07.01.2030
CREATE STAGE s URL = 'file://{dir}/in/' FILE_FORMAT = (DATE_FORMAT = 'DD.MM.YYYY');
CREATE TABLE t (d DATE);
COPY INTO t FROM (SELECT TO_DATE($1) FROM @s);
--! not recognized
COPY INTO t FROM (SELECT $1 FROM @s);
ALTER SESSION SET DATE_INPUT_FORMAT = 'MM.DD.YYYY';
COPY INTO t FROM @s FILE_FORMAT = (TYPE = CSV) FORCE = TRUE;
SELECT d FROM t ORDER BY d;
--> 2030-01-07
--> 2030-07-01

-- case: a trailing backslash joins two lines, and an empty file loads no rows
-- file: in/a.csv
--| 1,C:\
--| 2,x
-- file: in/b.csv
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE TABLE t (id INT, v STRING);
COPY INTO t FROM @s ON_ERROR = CONTINUE;
--> * | LOAD_FAILED | 1 | 0 | * | 1 | * | * | * | *
--> * | LOADED | 0 | 0 | * | 0 | NULL | NULL | NULL | NULL

-- case: STRIP_NULL_VALUES works at any depth, and a duplicate key needs ALLOW_DUPLICATE
-- file: in/a.json
--| {"a": null, "b": {"x": null, "y": 1}, "n": 12345678901234567890.123, "e": "\ud83d\ude00"}
-- file: in/b.json
--| {"k": 1, "k": 2}
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE TABLE t (v VARIANT);
COPY INTO t FROM @s FILE_FORMAT = (TYPE = JSON);
--! duplicate
COPY INTO t FROM @s FILE_FORMAT = (TYPE = JSON STRIP_NULL_VALUES = TRUE ALLOW_DUPLICATE = TRUE);
SELECT ARRAY_SIZE(OBJECT_KEYS(v)), v:b, v:n::NUMBER(38, 3), v:e::STRING, v:k FROM t ORDER BY 1;
--> 1 | NULL | NULL | NULL | 2
--> 3 | {"y": 1} | 12345678901234567890.123 | 😀 | NULL

-- case: a stage query joins, groups, flattens and feeds other statements
-- file: in/a.json
--| {"id": 1, "xs": [1, 2]}
--| {"id": 2, "xs": [3]}
-- file: csv/a.csv
--| 1,a
--| 2,b
CREATE STAGE j URL = 'file://{dir}/in/' FILE_FORMAT = (TYPE = JSON);
CREATE STAGE c URL = 'file://{dir}/csv/';
SELECT c.$2, SUM(f.value::INT) FROM @c c JOIN @j j ON c.$1 = j.$1:id::STRING, LATERAL FLATTEN(j.$1:xs) f GROUP BY 1 ORDER BY 1;
--> a | 3
--> b | 3
CREATE TABLE t AS SELECT $1::INT AS id, $2 AS v FROM @c WHERE $1 = 1;
MERGE INTO t USING (SELECT $1 AS id, $2 AS v FROM @c) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v);
CREATE VIEW files AS SELECT $1 AS id, METADATA$FILENAME AS name FROM @c;
-- file: csv/b.csv
--| 3,c
SELECT COUNT(*), (SELECT COUNT(*) FROM t) FROM files;
--> 3 | 2
SELECT * FROM @j ORDER BY $1:id;
-- columns: $1
--> {"id": 1, "xs": [1, 2]}
--> {"id": 2, "xs": [3]}
SELECT $1, METADATA$FILENAME FROM @c/b;
-- columns: $1 | METADATA$FILENAME
--> 3 | b.csv
SELECT * FROM @c;
--! no columns
CREATE STREAM watch ON VIEW files;
--! stage
CREATE DYNAMIC TABLE d TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT $1 AS id FROM @c;
--! dynamic table.*stage
CREATE DYNAMIC TABLE d TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT t.id FROM t JOIN files USING (id);
--! dynamic table.*stage
CREATE DYNAMIC TABLE d TARGET_LAG = '1 minute' WAREHOUSE = wh AS SELECT t.id FROM t, @~;
--! dynamic table.*stage

-- case: a transform takes sequences, times and CASE, and nothing but a select list
-- source: https://docs.snowflake.com/en/user-guide/data-load-transform
-- file: in/a.csv
--| 1,a
--| 2,b
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE SEQUENCE q;
CREATE TABLE t (k INT, id INT, v STRING, at TIMESTAMP_LTZ, n INT, m TIMESTAMP, u STRING);
COPY INTO t FROM (SELECT q.NEXTVAL, $1::INT, CASE WHEN $2 = 'a' THEN 'A' END, CURRENT_TIMESTAMP(), METADATA$FILE_ROW_NUMBER, METADATA$FILE_LAST_MODIFIED, UUID_STRING() FROM @s);
SELECT COUNT(DISTINCT k), SUM(id), MAX(v), SUM(n), COUNT(m), COUNT(DISTINCT u) FROM t;
--> 2 | 3 | A | 3 | 2 | 2
COPY INTO t (id) FROM (SELECT $1 FROM @s ORDER BY 1);
--! simple
COPY INTO t (id) FROM (SELECT $1 FROM @s LIMIT 1);
--! simple
COPY INTO t (id) FROM (SELECT f.value FROM @s, LATERAL FLATTEN([$1]) f);
--! simple
COPY INTO t (id) FROM (SELECT id FROM t);
--! simple
COPY INTO t (id) FROM (SELECT $1 FROM @s) VALIDATION_MODE = RETURN_ERRORS;
--! VALIDATION_MODE

-- case: INCLUDE_METADATA fills columns beside those matched by name
-- file: in/a.csv
--| v,id
--| a,1
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE TABLE t (id INT, v STRING, file STRING, n INT, at TIMESTAMP_LTZ);
COPY INTO t FROM @s FILE_FORMAT = (PARSE_HEADER = TRUE ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE) MATCH_BY_COLUMN_NAME = 'case_insensitive'
  INCLUDE_METADATA = (file = METADATA$FILENAME, n = metadata$file_row_number, at = METADATA$START_SCAN_TIME);
SELECT id, v, file, n, at IS NOT NULL FROM t;
--> 1 | a | a.csv | 1 | true

-- case: VALIDATE takes a query id, and COPY_HISTORY leaves out aborted loads and those before TRUNCATE
-- file: in/a.csv
--| id,v
--| 1,a
--| x,b
--| 3
CREATE STAGE s URL = 'file://{dir}/in/' FILE_FORMAT = (SKIP_HEADER = 1);
CREATE TABLE t (id INT, v STRING);
COPY INTO t FROM @s;
--! 'x'[\s\S]*a\.csv[\s\S]*line 3[\s\S]*"T"\["ID":1\]
COPY INTO t FROM @s ON_ERROR = CONTINUE;
SET job = LAST_QUERY_ID();
SELECT "rows_loaded" FROM TABLE(RESULT_SCAN($job));
--> 1
SELECT line, character, row_number, column_name, category, rejected_record FROM TABLE(VALIDATE(t, JOB_ID => $job)) ORDER BY 1;
--> 3 | 1 | 2 | "T"["ID":1] | conversion | *
--> 4 | * | 3 | * | parsing | *
SELECT status, row_count, row_parsed, error_count, pipe_name FROM TABLE(INFORMATION_SCHEMA.COPY_HISTORY(TABLE_NAME => 't', START_TIME => DATEADD(hour, -1, CURRENT_TIMESTAMP())));
--> Partially loaded | 1 | 3 | 2 | NULL
COPY INTO t FROM @s VALIDATION_MODE = 'RETURN_ALL_ERRORS';
CREATE TABLE rejected AS SELECT rejected_record FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));
SELECT COUNT(*) FROM rejected;
--> 2
TRUNCATE t;
SELECT * FROM TABLE(INFORMATION_SCHEMA.COPY_HISTORY(TABLE_NAME => 't', START_TIME => DATEADD(hour, -1, CURRENT_TIMESTAMP())));
--> (no rows)

-- case: file commands take quoted stages, question marks and patterns
-- file: my dir/a 1.csv
--| 1
-- file: my dir/b 2.csv
--| 2
CREATE TEMPORARY STAGE "My Stage";
PUT 'file://{dir}/my dir/? ?.csv' '@"My Stage"/x y/' AUTO_COMPRESS = FALSE;
--> a 1.csv | a 1.csv | 2 | * | NONE | NONE | UPLOADED | (empty)
--> b 2.csv | b 2.csv | 2 | * | NONE | NONE | UPLOADED | (empty)
GET '@"My Stage"/x y' 'file://{dir}/out/' PATTERN = '.*b.*';
--> b 2.csv | 2 | DOWNLOADED | (empty)
SELECT $1 FROM '@"My Stage"/x y/a';
--> 1
RM '@"My Stage"' PATTERN = '.*a 1.*';
--> * | removed
LS '@"My Stage"/X';
--> (no rows)
LS '@"My Stage"';
SELECT COUNT(*), MAX("size") FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));
--> 1 | 2
CREATE OR REPLACE TEMPORARY STAGE "My Stage";
LS '@"My Stage"';
--> (no rows)

-- case: a PATTERN takes POSIX classes
-- file: in/a1.csv
--| 1
CREATE STAGE s URL = 'file://{dir}/in/';
SELECT $1 FROM @s (PATTERN => '.*a[[:digit:]][.]csv');
--> 1

-- case: a procedure copies, with variables, and catches a failure
-- file: in/a.csv
--| 1
--| 2
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE TABLE t (id INT);
CREATE PROCEDURE p(name STRING) RETURNS STRING LANGUAGE SQL AS $$
  DECLARE n INT;
  BEGIN
    COPY INTO IDENTIFIER(:name) FROM (SELECT $1 FROM @s);
    SELECT SUM("rows_loaded") INTO :n FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()));
    EXECUTE IMMEDIATE 'COPY INTO t FROM @s FILES = (''nope.csv'')';
  EXCEPTION WHEN OTHER THEN RETURN n || ' ' || SQLCODE;
  END $$;
CALL p('t');
--> 2 100112

-- case: INFER_SCHEMA without a header, on JSON, and on some of the files
-- file: in/a.csv
--| 1.5,2030-01-07 09:30:00,x,1e3
-- file: in/b.csv
--| 100,2030-01-07 09:30:00,y,2
-- file: js/a.json
--| {"n": 12, "o": {"a": 1}, "s": "x"}
CREATE STAGE s URL = 'file://{dir}/';
CREATE FILE FORMAT c;
CREATE FILE FORMAT j TYPE = JSON;
SELECT column_name, type, expression FROM TABLE(INFER_SCHEMA(LOCATION => '@s/in/', FILE_FORMAT => 'c', FILES => ('a.csv'))) ORDER BY order_id;
--> c1 | NUMBER(2, 1) | $1::NUMBER(2, 1)
--> c2 | TIMESTAMP_NTZ | *
--> c3 | TEXT | *
--> c4 | REAL | *
SELECT column_name, type FROM TABLE(INFER_SCHEMA(LOCATION => '@s/js/', FILE_FORMAT => 'j')) ORDER BY order_id;
--> n | NUMBER(2, 0)
--> o | *
--> s | TEXT

-- case: REFRESH takes a prefix, and a plain COPY ignores what a pipe loaded
-- server: --clock 2030-01-07T00:00:00Z --allow-path {dir}
-- file: in/x/a.csv
--| 1
-- file: in/y/b.csv
--| 2
-- file: in/y/c.txt
--| 3
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE TABLE t (id INT);
CREATE PIPE p COMMENT = 'c' AS COPY INTO t FROM @s PATTERN = '.*[.]csv';
ALTER PIPE p REFRESH PREFIX = 'y/';
--> * | SENT
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
SELECT id FROM t;
--> 2
SELECT pipe_name, status, file_name FROM TABLE(INFORMATION_SCHEMA.COPY_HISTORY(TABLE_NAME => 'T', START_TIME => '2030-01-01'::TIMESTAMP_LTZ, PIPE_NAME => 'test_db.public.p'));
--> P | Loaded | *
SELECT PARSE_JSON(SYSTEM$PIPE_STATUS('p')):lastIngestedFilePath::STRING LIKE '%b.csv';
--> true
COPY INTO t FROM @s/x/;
ALTER PIPE p REFRESH;
--> (no rows)
COPY INTO t FROM @s/y/b;
--> * | LOADED | 1 | 1 | 1 | 0 | NULL | NULL | NULL | NULL
SELECT pipe_name FROM information_schema.pipes;
--> P
DESC PIPE p;
SELECT GET_DDL('PIPE', 'p') ILIKE '%copy into t%';
--> true

-- case: a blank line in a file of one column is an empty field
-- file: in/a.csv
--| 1
--|
--| 2
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE TABLE t (id INT);
COPY INTO t FROM @s;
SELECT COUNT(*) FROM t;
--> 3

-- case: matching by name gives NULL, and not the default, to a column that the file lacks
-- file: in/a.csv
--| id,ID,x
--| 1,2,3
CREATE STAGE s URL = 'file://{dir}/in/' FILE_FORMAT = (PARSE_HEADER = TRUE);
CREATE TABLE t (x INT, k INT AUTOINCREMENT, d STRING DEFAULT 'd');
COPY INTO t FROM @s MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE;
SELECT * FROM t;
--> 3 | NULL | NULL

-- case: a file is skipped only when its bad rows exceed the percentage
-- file: in/a.csv
--| 1
--| x
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE TABLE t (id INT);
COPY INTO t FROM @s ON_ERROR = 'SKIP_FILE_49%';
--> * | LOAD_FAILED | 2 | 0 | * | 1 | * | * | * | *
COPY INTO t FROM @s ON_ERROR = 'SKIP_FILE_50%';
--> * | PARTIALLY_LOADED | 2 | 1 | * | 1 | * | * | * | *

-- case: stages and formats take the spellings in use
CREATE STAGE a DIRECTORY = (ENABLE = TRUE) ENCRYPTION = (TYPE = 'SNOWFLAKE_SSE') COMMENT = 'x';
CREATE STAGE b DIRECTORY = (ENABLE = TRUE, REFRESH_ON_CREATE = TRUE) URL = 's3://b/x/';
CREATE STAGE IF NOT EXISTS c FILE_FORMAT = (TYPE = 'CSV' FIELD_DELIMITER = ',') COPY_OPTIONS = (ON_ERROR = 'skip_file');
ALTER STAGE a REFRESH;
ALTER STAGE c SET FILE_FORMAT = (TYPE = JSON);
CREATE FILE FORMAT f TYPE = JSON STRIP_OUTER_ARRAY = TRUE COMMENT = 'x';
CREATE FILE FORMAT g TYPE = CSV NULL_IF = ('\\N', 'NULL') FIELD_OPTIONALLY_ENCLOSED_BY = '\042' ESCAPE = NONE;
CREATE STAGE d FILE_FORMAT = f;
CREATE STAGE e FILE_FORMAT = (FORMAT_NAME = 'f');
SHOW FILE FORMATS;
SELECT COUNT(*) FROM DIRECTORY(@a);
--> 0

-- case: the directory table of a new external stage has its files, unless REFRESH_ON_CREATE is off
-- source: https://docs.snowflake.com/en/sql-reference/sql/create-stage
-- file: in/a.csv
--| 1
CREATE STAGE filled URL = 'file://{dir}/in/' DIRECTORY = (ENABLE = TRUE);
CREATE STAGE bare URL = 'file://{dir}/in/' DIRECTORY = (ENABLE = TRUE REFRESH_ON_CREATE = FALSE);
SELECT relative_path FROM DIRECTORY(@filled) UNION ALL SELECT relative_path FROM DIRECTORY(@bare);
--> a.csv

-- case: a CHECK sees the defaults of unlisted columns, and a pipe skips the file that breaks it
-- server: --clock 2030-01-07T00:00:00Z --allow-path {dir}
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE TABLE t (id INT AUTOINCREMENT CHECK (id > 0), n INT, most INT DEFAULT 5, CHECK (n <= most));
CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO t (n) FROM @s;
-- file: in/a.csv
--| 6
-- file: in/b.csv
--| 5
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
SELECT id, n FROM t;
--> 1 | 5

-- case: a Parquet column of the wrong type fails its own file
CREATE STAGE s FILE_FORMAT = (TYPE = PARQUET);
COPY INTO @s/a FROM (SELECT '2030-01-07'::DATE AS n) HEADER = TRUE;
COPY INTO @s/b FROM (SELECT 1 AS n) HEADER = TRUE;
CREATE TABLE t (n INT);
COPY INTO t FROM @s MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE ON_ERROR = SKIP_FILE;
--> * | LOAD_FAILED | 1 | 0 | 1 | 1 | Numeric value '2030-01-07' is not recognized | 1 | * | *
--> * | LOADED | 1 | 1 | 1 | 0 | NULL | NULL | NULL | NULL

-- case: a CHECK on a virtual column fails only its own row
-- file: in/a.csv
--| 1,-1
--| 2,5
CREATE STAGE s URL = 'file://{dir}/in/';
CREATE TABLE t (id INT, x INT, y INT AS (x * 2), CHECK (y > 0));
COPY INTO t FROM @s ON_ERROR = CONTINUE;
SELECT id, y FROM t;
--> 2 | 10

-- case: INFER_SCHEMA takes a Parquet file's own types
CREATE FILE FORMAT p TYPE = PARQUET;
CREATE STAGE s FILE_FORMAT = p;
COPY INTO @s/a FROM (SELECT 1 AS n, 2.5::NUMBER(4, 1) AS x, '2030-01-07'::DATE AS d) HEADER = TRUE;
SELECT column_name, type FROM TABLE(INFER_SCHEMA(LOCATION => '@s', FILE_FORMAT => 'p')) ORDER BY order_id;
--> N | NUMBER(38, 0)
--> X | NUMBER(4, 1)
--> D | DATE
