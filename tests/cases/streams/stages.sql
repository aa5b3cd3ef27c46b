-- Streams on directory tables.
-- server: --clock 2030-01-07T00:00:00Z

-- case: a stream on a stage shows what each REFRESH registers, and triggers a task
-- source: https://docs.snowflake.com/en/user-guide/data-load-dirtables-pipeline
CREATE STAGE docs DIRECTORY = (ENABLE = TRUE);
COPY INTO @docs/old.csv FROM (SELECT 1) SINGLE = TRUE FILE_FORMAT = (TYPE = CSV COMPRESSION = NONE);
ALTER STAGE docs REFRESH;
CREATE STREAM s ON STAGE docs;
CREATE TABLE seen (path STRING, action STRING);
CREATE TASK t WAREHOUSE = wh WHEN SYSTEM$STREAM_HAS_DATA('s')
  AS INSERT INTO seen SELECT relative_path, METADATA$ACTION FROM s;
ALTER TASK t RESUME;
COPY INTO @docs/a/new.csv FROM (SELECT 22) SINGLE = TRUE FILE_FORMAT = (TYPE = CSV COMPRESSION = NONE);
REMOVE @docs/old.csv;
SELECT SYSTEM$STREAM_HAS_DATA('s');
--> false
ALTER STAGE docs REFRESH SUBPATH = 'a/';
SELECT relative_path, size, last_modified, METADATA$ACTION FROM s;
--> a/new.csv | 3 | 2030-01-07 00:00:00+00 | INSERT
ALTER STAGE docs REFRESH;
SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
SELECT * FROM seen ORDER BY 1;
--> a/new.csv | INSERT
--> old.csv | DELETE
ALTER STAGE docs REFRESH;
SELECT SYSTEM$STREAM_HAS_DATA('s');
--> false
SHOW STREAMS ->> SELECT "table_name", "source_type", "base_tables" FROM $1;
--> TEST_DB.PUBLIC.DOCS | Stage | TEST_DB.PUBLIC.DOCS
SELECT GET_DDL('STREAM', 's');
--> create or replace stream S on stage DOCS;
SELECT table_name FROM information_schema.tables WHERE table_schema = 'PUBLIC';
--> SEEN
SHOW TABLES IN ACCOUNT ->> SELECT "name" FROM $1;
--> SEEN
SELECT relname FROM pg_catalog.pg_class WHERE relname IN ('s', 'docs');
--> s
SELECT source_kind FROM snowpond.local.lineage WHERE target_kind = 'STREAM';
--> STAGE
CREATE SCHEMA twin CLONE public;
SELECT * FROM twin.s;
--! stale
CREATE OR REPLACE STAGE public.docs;
SELECT * FROM public.s;
--! stale

-- case: a stream needs a directory table that is refreshed by hand
CREATE STAGE st;
CREATE STREAM s ON STAGE st;
--! no directory table
ALTER STAGE st SET DIRECTORY = (ENABLE = TRUE AUTO_REFRESH = TRUE);
CREATE STREAM s ON STAGE st;
--! AUTO_REFRESH
ALTER STAGE st SET DIRECTORY = (ENABLE = TRUE);
CREATE STREAM s ON STAGE st APPEND_ONLY = TRUE;
--! APPEND_ONLY
CREATE STREAM s ON STAGE st;
ALTER STAGE st SET DIRECTORY = (ENABLE = TRUE AUTO_REFRESH = TRUE);
--! AUTO_REFRESH

-- case: the streams on an external stage work in a clone of its schema
-- server: --allow-path {dir}
-- file: in/a.csv
--| 1
CREATE STAGE outer_files URL = 'file://{dir}/in/' DIRECTORY = (ENABLE = TRUE);
CREATE STAGE inner_files DIRECTORY = (ENABLE = TRUE);
CREATE STREAM arrivals ON STAGE outer_files;
CREATE STREAM uploads ON STAGE inner_files;
CREATE SCHEMA twin CLONE public;
ALTER STAGE twin.outer_files REFRESH;
SELECT relative_path, METADATA$ACTION FROM twin.arrivals;
--> a.csv | INSERT
SELECT COUNT(*) FROM public.arrivals;
--> 0
