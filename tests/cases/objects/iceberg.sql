-- case: an Iceberg table that Snowflake manages is written like any other
-- source: https://docs.snowflake.com/en/user-guide/tables-iceberg-internal-storage
CREATE ICEBERG TABLE floes (id INT, area INT) CATALOG = 'SNOWFLAKE' EXTERNAL_VOLUME = 'SNOWFLAKE_MANAGED';
CREATE STREAM melting ON TABLE floes;
INSERT INTO floes VALUES (1, 30), (2, 12);
DELETE FROM floes WHERE id = 2;
SELECT id, area FROM melting;
--> 1 | 30
ALTER ICEBERG TABLE floes ADD COLUMN name STRING;
CREATE ICEBERG TABLE twin CLONE floes;
DROP ICEBERG TABLE floes;
UNDROP ICEBERG TABLE floes;
CREATE TABLE plain (id INT);
SHOW TABLES ->> SELECT "name", "is_iceberg" FROM $1;
--> FLOES | Y
--> PLAIN | N
--> TWIN | Y
GRANT SELECT ON TABLE floes TO ROLE sysadmin;
GRANT SELECT ON ICEBERG TABLE twin TO ROLE sysadmin;

-- case: an Iceberg table has Iceberg's integers, and its options are shown
-- source: https://docs.snowflake.com/en/user-guide/tables-iceberg-data-types
CREATE ICEBERG TABLE bergs (id INT) EXTERNAL_VOLUME = 'lake';
--! External volume 'LAKE' does not exist
CREATE EXTERNAL VOLUME lake STORAGE_LOCATIONS = ((NAME = 'a' STORAGE_PROVIDER = 'S3' STORAGE_BASE_URL = 's3://lake/'));
ALTER SCHEMA public SET EXTERNAL_VOLUME = 'lake';
CREATE ICEBERG TABLE bergs (id INT, long LONG) PARTITION BY (BUCKET(4, id)) BASE_LOCATION = 'bergs/';
SET ddl = GET_DDL('table', 'bergs');
EXECUTE IMMEDIATE $ddl;
DESC ICEBERG TABLE bergs ->> SELECT "name", "type" FROM $1;
--> ID | NUMBER(10,0)
--> LONG | NUMBER(19,0)
SHOW ICEBERG TABLES ->> SELECT "name", "external_volume_name", "catalog_name", "base_location" FROM $1;
--> BERGS | LAKE | SNOWFLAKE | bergs/

-- case: an Iceberg table of an outside catalog is refused by name
CREATE ICEBERG TABLE glued CATALOG = 'glue' CATALOG_TABLE_NAME = 'floes';
--! ICEBERG TABLE of an outside catalog is not supported
CREATE ICEBERG TABLE rested (id INT) CATALOG = 'polaris';
--! ICEBERG TABLE of an outside catalog is not supported
