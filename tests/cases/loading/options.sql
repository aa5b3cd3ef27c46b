-- The less common options of formats, stages and COPY.

-- case: long delimiters, hexadecimal ones, and none
-- file: in/a.csv
--| 1||ash^2||elm^
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE FILE FORMAT long FIELD_DELIMITER = '||' RECORD_DELIMITER = '0x5e';
CREATE FILE FORMAT whole FIELD_DELIMITER = NONE RECORD_DELIMITER = NONE;
SELECT $1, $2 FROM @inbox (FILE_FORMAT => long) WHERE $2 IS NOT NULL;
--> 1 | ash
--> 2 | elm
SELECT LENGTH($1) FROM @inbox (FILE_FORMAT => 'whole');
--> 15
CREATE FILE FORMAT clash FIELD_DELIMITER = 'aa' RECORD_DELIMITER = 'aabb';
--! delimiter
CREATE FILE FORMAT mixed TYPE = JSON SKIP_HEADER = 1;
--! SKIP_HEADER is not valid
CREATE FILE FORMAT other TYPE = AVRO;
--! AVRO is not supported

-- case: TRIM_SPACE works around quotes, and ESCAPE inside them
-- file: in/a.csv
--| 1, " a, b " , c
--| 2,"say \"hi\" \\",d\
--| e
--| 3,"x"y,z
CREATE STAGE inbox URL = 'file://{dir}/in/'
  FILE_FORMAT = (FIELD_OPTIONALLY_ENCLOSED_BY = '"' TRIM_SPACE = TRUE ESCAPE = '\\');
CREATE TABLE t (id INT, a STRING, b STRING);
COPY INTO t FROM @inbox ON_ERROR = CONTINUE;
--> * | PARTIALLY_LOADED | 3 | 2 | 3 | 1 | Found character 'y' instead of field delimiter ',' | 4 | 6 | "T"["A":2]
SELECT id, '<' || a || '>', b FROM t ORDER BY id;
--> 1 | < a, b > | c
--> 2 | <say "hi" \> | d\ne

-- case: with EMPTY_FIELD_AS_NULL off, an empty field is text or an error
-- file: in/a.csv
--| 1,
--| ,b
CREATE STAGE inbox URL = 'file://{dir}/in/' FILE_FORMAT = (EMPTY_FIELD_AS_NULL = FALSE);
CREATE TABLE t (id INT, a STRING);
COPY INTO t FROM @inbox ON_ERROR = CONTINUE;
--> * | PARTIALLY_LOADED | 2 | 1 | 2 | 1 | Numeric value '' is not recognized | 2 | 1 | "T"["ID":1]
SELECT * FROM t;
--> 1 | (empty)

-- case: an error in a transform is a row error, and unlisted columns are numbered without gaps
-- file: in/a.csv
--| 10,2
--| ten,2
--| 6,0
--| 9,3
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE TABLE t (id INT AUTOINCREMENT ORDER, share INT, line INT, tag STRING);
COPY INTO t (share) FROM (SELECT $1::INT FROM @inbox);
--! (?s)'ten'.*a.csv', line 2
COPY INTO t (share, line, tag)
  FROM (SELECT COALESCE($1::INT / $2::INT, 0), METADATA$FILE_ROW_NUMBER, UUID_STRING() FROM @inbox) ON_ERROR = CONTINUE;
--> * | PARTIALLY_LOADED | 4 | 2 | 4 | 2 | * | 2 | 1 | "T"["SHARE":1]
SELECT id, share, line, LENGTH(tag) FROM t ORDER BY id;
--> 1 | 5 | 1 | 36
--> 2 | 3 | 4 | 36
SELECT * FROM TABLE(VALIDATE(t, JOB_ID => '_last'));
--! transform

-- case: bad JSON loses only its own record
-- file: in/a.json
--| {"id": 1, "gone": null, "list": [1, null, {"x": null}]}
--| {"id": 2, "cut": "sho
--| {"id": 3, "id": 4}
--| {id: 5, 'big': 12345678901234567.89,}
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE TABLE t (doc VARIANT);
COPY INTO t FROM @inbox FILE_FORMAT = (TYPE = JSON STRIP_NULL_VALUES = TRUE) ON_ERROR = CONTINUE;
SELECT doc FROM t ORDER BY doc:id;
--> {"id": 1, "list": [1, null, {}]}
--> {"id": 5, "big": 12345678901234567.89}
SELECT line, error ILIKE '%duplicate%' FROM TABLE(VALIDATE(t, JOB_ID => '_last'));
--> 2 | false
--> 3 | true
TRUNCATE t;
COPY INTO t FROM @inbox FILE_FORMAT = (TYPE = JSON ALLOW_DUPLICATE = TRUE) ON_ERROR = CONTINUE;
SELECT doc:id::INT FROM t ORDER BY 1;
--> 1
--> 4
--> 5
CREATE TABLE wide (a VARIANT, b VARIANT);
COPY INTO wide FROM @inbox FILE_FORMAT = (TYPE = JSON);
--! one and only one column

-- case: JSON matched by name takes the format's dates, NULL_IF and TRIM_SPACE
-- file: in/a.json
--| [{"day": "07.01.2030", "note": " x ", "n": null}, {"day": "n/a", "n": "7"}, {"n": "many"}]
CREATE STAGE inbox URL = 'file://{dir}/in/'
  FILE_FORMAT = (TYPE = JSON STRIP_OUTER_ARRAY = TRUE DATE_FORMAT = 'DD.MM.YYYY' NULL_IF = ('n/a') TRIM_SPACE = TRUE);
CREATE TABLE t (day DATE, note STRING, n INT, origin STRING);
COPY INTO t FROM @inbox MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE INCLUDE_METADATA = (origin = METADATA$FILENAME)
  ON_ERROR = CONTINUE;
SELECT * FROM t ORDER BY day;
--> 2030-01-07 | x | NULL | a.json
--> NULL | NULL | 7 | a.json

-- case: each CSV file is matched by its own header, and the table evolves
-- file: in/a.csv
--| id,kind
--| 1,ash
-- file: in/b.csv
--| Height,ID
--| 12.5,2
CREATE STAGE inbox URL = 'file://{dir}/in/' FILE_FORMAT = (PARSE_HEADER = TRUE ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE);
CREATE TABLE t (id INT NOT NULL, kind STRING NOT NULL) ENABLE_SCHEMA_EVOLUTION = TRUE;
COPY INTO t FROM @inbox;
--! PARSE_HEADER
COPY INTO t FROM @inbox MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE;
SELECT * FROM t ORDER BY id;
-- columns: ID | KIND | HEIGHT
--> 1 | ash | NULL
--> 2 | NULL | 12.5

-- case: INFER_SCHEMA sizes numbers to the data, across files
-- file: in/a.json
--| {"n": 1, "at": "2030-01-07", "x": 1e3, "tags": [1], "mixed": 1}
-- file: in/b.json
--| {"n": 123.45, "at": "2030-01-07 09:30:00", "mixed": "a", "home": {}}
CREATE FILE FORMAT js TYPE = JSON;
CREATE STAGE inbox URL = 'file://{dir}/in/';
SELECT column_name, type, expression, filenames
  FROM TABLE(INFER_SCHEMA(LOCATION => '@inbox', FILE_FORMAT => 'js')) ORDER BY order_id;
--> n | NUMBER(5, 2) | $1:n::NUMBER(5, 2) | a.json, b.json
--> at | TIMESTAMP_NTZ | * | *
--> x | REAL | * | a.json
--> tags | ARRAY | * | *
--> mixed | TEXT | * | *
--> home | OBJECT | * | b.json
SELECT GENERATE_COLUMN_DESCRIPTION(ARRAY_AGG(OBJECT_CONSTRUCT(*)), 'table')
  FROM TABLE(INFER_SCHEMA(LOCATION => '@inbox', FILE_FORMAT => 'js', FILES => ('a.json'))) WHERE order_id = 0;
--> "n" NUMBER(1, 0)

-- case: a rollback forgets a COPY and keeps the files that it would purge
-- file: a.csv
--| 1
CREATE TABLE t (n INT) STAGE_FILE_FORMAT = (TYPE = CSV NULL_IF = ('1'));
PUT file://{dir}/a.csv @%t;
BEGIN;
COPY INTO t PURGE = TRUE;
COPY INTO t;
--> Copy executed with 0 files processed.
ROLLBACK;
COPY INTO t PURGE = TRUE RETURN_FAILED_ONLY = TRUE;
--> (no rows)
SELECT n FROM t;
--> NULL
LIST @%t;
--> (no rows)

-- case: SIZE_LIMIT stops after the file that crosses it, and old files become uncertain
-- server: --clock 2030-01-07T00:00:00Z --allow-path {dir}
-- file: in/a.csv
--| 1
-- file: in/b.csv
--| 2
-- file: in/c.csv
--| 3
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE TABLE t (n INT);
COPY INTO t FROM @inbox SIZE_LIMIT = 3;
SELECT SUM(n) FROM t;
--> 3
SELECT table_name, status, row_count FROM INFORMATION_SCHEMA.LOAD_HISTORY;
--> T | LOADED | 1
--> T | LOADED | 1
SELECT SYSTEM$ADVANCE_CLOCK('65 days');
LIST @inbox/c;
--> * | 2 | 6d7fce9fee471194aa8b5b6e47267f03 | Mon, 07 Jan 2030 00:00:00 GMT
COPY INTO t FROM @inbox;
--> Copy executed with 0 files processed.
COPY INTO t FROM @inbox LOAD_UNCERTAIN_FILES = TRUE;
SELECT SUM(n) FROM t;
--> 9

-- case: unloading partitions, splits, refuses what it cannot write, and consumes a stream
CREATE TABLE t (n INT, kind STRING);
CREATE STREAM s ON TABLE t;
INSERT INTO t VALUES (1, 'ash'), (2, 'elm'), (3, 'ash'), (4, NULL);
CREATE STAGE outgoing;
COPY INTO @outgoing/parts FROM (SELECT n, kind FROM s) PARTITION BY ('kind=' || kind) HEADER = TRUE;
SELECT SPLIT_PART(METADATA$FILENAME, '/', 2), COUNT(*) FROM @outgoing/parts/ GROUP BY 1 ORDER BY 1;
--> _NULL_ | 2
--> kind=ash | 3
--> kind=elm | 2
SELECT COUNT(*) FROM s;
--> 0
COPY INTO @outgoing/small/n FROM (SELECT n FROM t WHERE n < 3) MAX_FILE_SIZE = 1 DETAILED_OUTPUT = TRUE;
--> small/n_0_0_0.csv.gz | * | 1
--> small/n_0_0_1.csv.gz | * | 1
COPY INTO @outgoing/json/ FROM (SELECT OBJECT_CONSTRUCT(*) FROM t WHERE n = 1) FILE_FORMAT = (TYPE = JSON);
SELECT METADATA$FILENAME, $1 || $2 FROM @outgoing/json/;
--> json/data_0_0_0.json.gz | {"KIND":"ash""N":1}
COPY INTO @outgoing/bad/ FROM t FILE_FORMAT = (TYPE = JSON);
--! one column
COPY INTO @outgoing/bad/ FROM (SELECT '' UNION ALL SELECT 'x');
--! empty string
COPY INTO @outgoing/bad/ FROM t PARTITION BY kind SINGLE = TRUE;
--! SINGLE
COPY INTO @outgoing/bad/ FROM (SELECT * FROM t WHERE FALSE);
--> 0 | 0 | 0
LIST @outgoing/bad;
--> (no rows)

-- case: stages and formats are described, altered, cloned and written back as DDL
-- file: in/a.csv
--| 1;2
CREATE FILE FORMAT f FIELD_DELIMITER = '|' COMMENT = 'bars';
CREATE STAGE inbox URL = 'file://{dir}/in/' FILE_FORMAT = (FORMAT_NAME = f) DIRECTORY = (ENABLE = TRUE REFRESH_ON_CREATE = FALSE);
CREATE STAGE own;
ALTER FILE FORMAT f SET FIELD_DELIMITER = ';';
SELECT $2 FROM @inbox;
--> 2
SELECT COUNT(*) FROM DIRECTORY(@inbox);
--> 0
ALTER STAGE inbox REFRESH;
--> a.csv | REGISTERED_NEW | *
SELECT relative_path, size FROM DIRECTORY(@inbox);
--> a.csv | 4
SELECT GET_DDL('FILE_FORMAT', 'f') LIKE '%FIELD_DELIMITER = '';''%';
--> true
DESC FILE FORMAT f;
SELECT "property_value", "property_default" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID())) WHERE "property" = 'FIELD_DELIMITER';
--> ; | ,
CREATE SCHEMA twin CLONE public;
SELECT stage_schema, stage_name, stage_type FROM INFORMATION_SCHEMA.STAGES;
--> PUBLIC | INBOX | External Named
--> PUBLIC | OWN | Internal Named
--> TWIN | INBOX | External Named
SELECT file_format_name, file_format_type, skip_header, comment FROM INFORMATION_SCHEMA.FILE_FORMATS LIMIT 1;
--> F | CSV | 0 | bars

-- case: a load that aborts does not evolve the table
-- file: in/a.json
--| {"id": "one", "extra": 1}
CREATE STAGE inbox URL = 'file://{dir}/in/' FILE_FORMAT = (TYPE = JSON);
CREATE TABLE t (id INT) ENABLE_SCHEMA_EVOLUTION = TRUE;
COPY INTO t FROM @inbox MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE;
--! 'one' is not recognized
SELECT * FROM t;
-- columns: ID

-- case: a file that loads as on Snowflake, though hardly as meant, gets a notice
-- file: in/a.json
--| [{"id": 1}, {"id": 2}]
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE TABLE t (id INT);
COPY INTO t FROM @inbox FILE_FORMAT = (TYPE = JSON) MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE;
--~ STRIP_OUTER_ARRAY
COPY INTO @inbox/mac FROM (SELECT 1 AS id) FILE_FORMAT = (RECORD_DELIMITER = '\r') HEADER = TRUE;
COPY INTO t FROM @inbox/mac FILE_FORMAT = (SKIP_HEADER = 1);
--~ RECORD_DELIMITER

-- case: a stage query takes its options from variables, and a star is a JSON file's one column
-- file: in/a.json
--| {"id": 1}
-- file: in/b.json
--| {"id": 2}
CREATE STAGE inbox URL = 'file://{dir}/in/';
CREATE FILE FORMAT js TYPE = JSON;
SET (wanted, layout) = ('b.*', 'js');
CREATE TABLE t (doc VARIANT);
COPY INTO t FROM (SELECT * FROM @inbox (FILE_FORMAT => $layout, PATTERN => $wanted));
SELECT * FROM t UNION ALL SELECT * FROM @inbox (FILE_FORMAT => js, PATTERN => $wanted);
--> {"id": 2}
--> {"id": 2}
