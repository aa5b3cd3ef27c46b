-- Functions that help with files and pipes.

-- case: GENERATE_COLUMN_DESCRIPTION writes a column list
SELECT GENERATE_COLUMN_DESCRIPTION([{'COLUMN_NAME': 'ID', 'TYPE': 'NUMBER(4, 0)', 'NULLABLE': TRUE, 'EXPRESSION': '$1:ID', 'ORDER_ID': 0}], 'table');
--> "ID" NUMBER(4, 0)

-- case: SYSTEM$PIPE_FORCE_RESUME resumes a paused pipe
CREATE TABLE t (id INT);
CREATE STAGE s;
CREATE PIPE p AS COPY INTO t FROM @s;
ALTER PIPE p SET PIPE_EXECUTION_PAUSED = TRUE;
SELECT SYSTEM$PIPE_FORCE_RESUME('p');
SELECT PARSE_JSON(SYSTEM$PIPE_STATUS('p')):executionState::TEXT;
--> RUNNING

-- case: GENERATE_COLUMN_DESCRIPTION for a view lists only names
-- source: https://docs.snowflake.com/en/sql-reference/functions/generate_column_description
SELECT REGEXP_REPLACE(GENERATE_COLUMN_DESCRIPTION([{'COLUMN_NAME': 'sku', 'TYPE': 'TEXT', 'NULLABLE': TRUE, 'EXPRESSION': '$1:sku::TEXT'},
  {'COLUMN_NAME': 'qty', 'TYPE': 'REAL', 'NULLABLE': TRUE, 'EXPRESSION': '$1:qty::REAL'}], 'view'), '\\s');
--> "sku","qty"
