-- DESCRIBE of what holds other things: databases, schemas and a table's stage.

-- case: a schema is described by its tables and views, each with its own kind
-- source: https://docs.snowflake.com/en/sql-reference/sql/desc-schema
CREATE SCHEMA shop;
CREATE TRANSIENT TABLE a (n INT);
CREATE TEMPORARY TABLE b (n INT);
CREATE SECURE VIEW c AS SELECT n FROM a;
CREATE TEMPORARY VIEW d AS SELECT n FROM a;
CREATE MATERIALIZED VIEW e AS SELECT n FROM a;
CREATE DYNAMIC TABLE f TARGET_LAG = DOWNSTREAM WAREHOUSE = wh AS SELECT n FROM a;
CREATE EVENT TABLE g;
CREATE SEQUENCE tickets;
CREATE STREAM news ON TABLE a;
CREATE STAGE files DIRECTORY = (ENABLE = TRUE);
CREATE STREAM arrivals ON STAGE files;
DESCRIBE SCHEMA shop;
--> * | A | TABLE
--> * | B | TEMPORARY
--> * | C | VIEW
--> * | D | TEMP VIEW
--> * | E | MATERIALIZED_VIEW
--> * | F | DYNAMIC_TABLE
--> * | G | EVENT_TABLE
DESCRIBE DATABASE test_db;
--> * | INFORMATION_SCHEMA | SCHEMA
--> * | PUBLIC | SCHEMA
--> * | SHOP | SCHEMA

-- case: TYPE = STAGE describes the format of a table's stage
-- source: https://docs.snowflake.com/en/sql-reference/sql/desc-table
CREATE TABLE t (n INT) STAGE_FILE_FORMAT = (FIELD_DELIMITER = ';');
DESC TABLE t TYPE = STAGE ->> SELECT * FROM $1 WHERE "property" IN ('FIELD_DELIMITER', 'PURGE') ORDER BY "property";
--> STAGE_FILE_FORMAT | FIELD_DELIMITER | String | ; | ,
--> STAGE_COPY_OPTIONS | PURGE | Boolean | false | false
DESC TABLE t TYPE = COLUMNS ->> SELECT "name" FROM $1;
--> N
DESC TABLE missing TYPE = STAGE;
--! does not exist
CREATE VIEW v AS SELECT n FROM t;
DESC VIEW v TYPE = STAGE;
--! view
