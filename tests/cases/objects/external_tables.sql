-- server: --map-url s3://ferry={dir} --clock 2030-01-01T00:00:00Z

-- case: an external table reads staged CSV through VALUE
-- source: https://docs.snowflake.com/en/sql-reference/sql/create-external-table
-- file: monday.csv
--| north,40
--| south,25
CREATE STAGE crossings URL = 's3://ferry/';
CREATE EXTERNAL TABLE trips (pier STRING AS (VALUE:c1::STRING), cars INT AS (VALUE:c2::INT) NOT NULL)
  LOCATION = @crossings AUTO_REFRESH = FALSE PATTERN = '.*[.]csv' FILE_FORMAT = (TYPE = CSV) COMMENT = 'daily';
SELECT *, METADATA$FILENAME, METADATA$FILE_ROW_NUMBER FROM trips ORDER BY pier;
--> {"c1":"north","c2":"40"} | north | 40 | monday.csv | 1
--> {"c1":"south","c2":"25"} | south | 25 | monday.csv | 2
ALTER TABLE trips ADD COLUMN (file STRING AS METADATA$FILENAME);
ALTER TABLE trips RENAME COLUMN cars TO vehicles;
ALTER TABLE trips DROP COLUMN pier;
SET ddl = GET_DDL('table', 'trips');
EXECUTE IMMEDIATE $ddl;
CREATE MATERIALIZED VIEW totals AS SELECT file, SUM(vehicles) AS total FROM trips GROUP BY file;
SELECT * FROM totals;
--> monday.csv | 65
DESC EXTERNAL TABLE trips ->> SELECT "name", "kind" FROM $1;
--> VALUE | COLUMN
--> VEHICLES | VIRTUAL
--> FILE | VIRTUAL
SHOW EXTERNAL TABLES ->> SELECT "name", "stage", "location", "file_format_type", "comment" FROM $1;
--> TRIPS | @TEST_DB.PUBLIC.CROSSINGS | s3://ferry/ | CSV | daily
SELECT table_name, location FROM information_schema.external_tables;
--> TRIPS | s3://ferry/
ALTER TABLE trips ADD COLUMN wheels INT AS (vehicles * 4);
SELECT MAX(wheels) FROM trips;
--> 160
SELECT table_type FROM information_schema.tables WHERE table_name = 'TRIPS';
--> EXTERNAL TABLE
SELECT source_kind, link FROM snowpond.local.lineage WHERE target_kind = 'EXTERNAL TABLE';
--> STAGE | READ

-- case: an external table is read-only, has no history and breaks with its stage
CREATE STAGE inner_stage;
CREATE EXTERNAL TABLE trips LOCATION = @inner_stage FILE_FORMAT = (TYPE = JSON);
--! must be in an external stage
CREATE STAGE crossings URL = 's3://ferry/';
CREATE EXTERNAL TABLE trips (n INT) LOCATION = @crossings FILE_FORMAT = (TYPE = JSON);
--! needs an expression
CREATE EXTERNAL TABLE trips (n INT AS (VALUE:n::INT)) PARTITION BY (n) LOCATION = @crossings FILE_FORMAT = (TYPE = JSON);
--! may read only METADATA
CREATE EXTERNAL TABLE trips WITH LOCATION = @crossings FILE_FORMAT = (TYPE = JSON);
CREATE VIEW seen AS SELECT * FROM trips;
DELETE FROM trips;
--! read-only
ALTER TABLE trips CLUSTER BY (value:c1::INT);
--! has no clustering key
ALTER TABLE trips SET STAGE_FILE_FORMAT = (TYPE = CSV);
--! has no clustering key or STAGE_FILE_FORMAT
ALTER TABLE trips SET ENABLE_SCHEMA_EVOLUTION = TRUE;
--! ENABLE_SCHEMA_EVOLUTION of EXTERNAL TABLE
SELECT * FROM seen AT(OFFSET => 0);
--! Time travel is not supported for the external table
CREATE TABLE twin CLONE trips;
--! CLONE of an external table
CREATE STREAM s ON VIEW seen;
--! an external table
CREATE STREAM s ON EXTERNAL TABLE trips;
--! INSERT_ONLY
CREATE DYNAMIC TABLE d TARGET_LAG = '1 hour' WAREHOUSE = wh AS SELECT * FROM seen;
--! the external table TRIPS
CREATE SCHEMA other CLONE public;
SHOW EXTERNAL TABLES IN SCHEMA other;
--> (no rows)
CREATE OR REPLACE STAGE public.crossings URL = 's3://ferry/';
SELECT * FROM public.trips;
--! its stage was dropped or replaced
DROP EXTERNAL TABLE public.trips;

-- case: a filter on a partition reads only its files
-- source: https://docs.snowflake.com/en/user-guide/tables-external-intro
-- file: logs/2030-01-01/a.json
--| {"n": 1}
-- file: logs/2030-01-02/b.json
--| {"n": "many"}
CREATE STAGE ferry URL = 's3://ferry/';
CREATE EXTERNAL TABLE logs (day DATE AS TO_DATE(SPLIT_PART(METADATA$FILENAME, '/', 2)), n INT AS ($1:n::INT))
  PARTITION BY (day) LOCATION = @ferry/logs FILE_FORMAT = (TYPE = JSON);
SELECT SUM(n) FROM logs WHERE n > 0;
--! many
SELECT SUM(n) FROM logs l WHERE n > 0 AND l.day < CURRENT_DATE() + 1;
--> 1
SELECT d.column1 FROM VALUES ('2030-01-01'::DATE), ('2030-01-03'::DATE) d LEFT JOIN logs ON day = d.column1 WHERE day IS NULL;
--> 2030-01-03

-- case: a file is read up to its first fault
-- source: https://docs.snowflake.com/en/user-guide/tables-external-intro
-- file: a.json
--| {"n": 1}
--| {"n": oops
--| {"n": 3}
-- file: b.json
--| {"n": 10}
CREATE STAGE ferry URL = 's3://ferry/';
CREATE EXTERNAL TABLE logs LOCATION = @ferry FILE_FORMAT = (TYPE = JSON);
SELECT SUM(VALUE:n::INT) FROM logs;
--~ skips a file
--> 11

-- case: REFRESH registers files, and an insert-only stream has the rows of the new ones
-- server: --map-url s3://ferry={dir} --clock 2030-01-01T00:00:00Z --data {dir}/store
-- source: https://docs.snowflake.com/en/user-guide/streams-intro
-- file: a.csv
--| 1
CREATE STAGE ferry URL = 's3://ferry/';
CREATE EXTERNAL TABLE trips (n INT AS (VALUE:c1::INT)) LOCATION = @ferry AUTO_REFRESH = FALSE PATTERN = '.*[.]csv';
CREATE STREAM arrivals ON EXTERNAL TABLE trips INSERT_ONLY = TRUE;
CREATE TABLE kept (n INT);
-- file: b.csv
--| 2
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
SELECT n, SYSTEM$STREAM_HAS_DATA('arrivals') FROM trips;
--> 1 | false
REMOVE @ferry/a.csv;
ALTER EXTERNAL TABLE trips REFRESH;
--> a.csv | UNREGISTERED | *
--> b.csv | REGISTERED_NEW | *
-- restart: kill
ALTER EXTERNAL TABLE trips REFRESH;
--> (no rows)
SELECT * FROM arrivals;
--> {"c1":"2"} | 2 | INSERT | false | (empty) | b.csv
BEGIN;
INSERT INTO kept SELECT n FROM arrivals;
ALTER EXTERNAL TABLE trips REMOVE FILES ('b.csv');
SELECT COUNT(*) FROM trips;
--> 0
ROLLBACK;
INSERT INTO kept SELECT n FROM arrivals;
-- file: b.csv
--| 2
--| 3
ALTER EXTERNAL TABLE trips REFRESH;
--> b.csv | REGISTERED_UPDATE | *
INSERT INTO kept SELECT n FROM arrivals;
SELECT LISTAGG(n) WITHIN GROUP (ORDER BY n), (SELECT COUNT(*) FROM arrivals) FROM kept;
--> 223 | 0
SHOW STREAMS ->> SELECT "source_type", "mode" FROM $1;
--> External Table | INSERT_ONLY
SELECT file_name FROM TABLE(INFORMATION_SCHEMA.EXTERNAL_TABLE_FILES(TABLE_NAME => 'trips'));
--> b.csv

-- case: AUTO_REFRESH registers the files that arrive, and triggers a task
-- file: in/old.csv
--| 1
CREATE STAGE ferry URL = 's3://ferry/in/';
CREATE EXTERNAL TABLE trips (n INT AS (VALUE:c1::INT)) LOCATION = @ferry REFRESH_ON_CREATE = FALSE FILE_FORMAT = (TYPE = CSV);
CREATE STREAM arrivals ON EXTERNAL TABLE trips INSERT_ONLY = TRUE;
CREATE TABLE kept (n INT);
CREATE TASK keep WAREHOUSE = wh WHEN SYSTEM$STREAM_HAS_DATA('arrivals') AS INSERT INTO kept SELECT n FROM arrivals;
ALTER TASK keep RESUME;
-- file: in/new.csv
--| 2
SELECT COUNT(*) FROM trips;
--> 0
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
SELECT n FROM kept;
--> 2

-- case: AUTO_REFRESH watches the folder on a running clock
-- server: --map-url s3://ferry={dir}
CREATE STAGE ferry URL = 's3://ferry/in/';
CREATE EXTERNAL TABLE trips LOCATION = @ferry FILE_FORMAT = (TYPE = CSV);
-- file: in/new.csv
--| 2
-- within: 20
SELECT VALUE:c1::INT FROM trips;
--> 2

-- case: partitions are added by hand, over columns from a template
-- source: https://docs.snowflake.com/en/sql-reference/sql/alter-external-table
CREATE STAGE ferry URL = 's3://ferry/';
CREATE FILE FORMAT columnar TYPE = PARQUET;
COPY INTO @ferry/out/north/ FROM (SELECT 40 AS cars) FILE_FORMAT = columnar HEADER = TRUE;
CREATE EXTERNAL TABLE inferred USING TEMPLATE (SELECT ARRAY_AGG(OBJECT_CONSTRUCT(*))
  FROM TABLE(INFER_SCHEMA(LOCATION => '@ferry/out/', FILE_FORMAT => 'columnar'))) LOCATION = @ferry/out/ FILE_FORMAT = columnar;
SELECT cars FROM inferred;
--> 40
CREATE EXTERNAL TABLE trips (pier STRING AS (PARSE_JSON(METADATA$EXTERNAL_TABLE_PARTITION):PIER::STRING))
  PARTITION BY (pier) LOCATION = @ferry/out/ PARTITION_TYPE = USER_SPECIFIED FILE_FORMAT = (FORMAT_NAME = 'columnar');
ALTER EXTERNAL TABLE trips REFRESH;
--! USER_SPECIFIED
ALTER EXTERNAL TABLE trips ADD PARTITION (pier = 'N') LOCATION 'north';
SELECT pier, VALUE:CARS FROM trips WHERE pier = 'N';
--> N | 40
ALTER EXTERNAL TABLE trips DROP PARTITION LOCATION 'north';
SELECT COUNT(*) FROM trips;
--> 0

-- case: an external table has privileges and policies
-- file: a.csv
--| north,40
--| south,25
CREATE STAGE ferry URL = 's3://ferry/';
CREATE ROW ACCESS POLICY northern AS (v VARIANT) RETURNS BOOLEAN -> v:c1::STRING = 'north';
CREATE EXTERNAL TABLE trips (cars INT AS (VALUE:c2::INT)) LOCATION = @ferry PATTERN = 'a.csv' WITH ROW ACCESS POLICY northern ON (VALUE);
CREATE ROLE reader;
GRANT USAGE ON DATABASE test_db TO ROLE reader;
GRANT USAGE ON SCHEMA public TO ROLE reader;
GRANT USAGE ON WAREHOUSE wh TO ROLE reader;
GRANT SELECT ON ALL EXTERNAL TABLES IN SCHEMA public TO ROLE reader;
USE ROLE reader;
SELECT cars FROM trips;
--> 40
ALTER EXTERNAL TABLE trips REFRESH;
--! Insufficient privileges
