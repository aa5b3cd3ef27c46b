-- The folder is relative to where the server was started.
CREATE DBT PROJECT shop FROM 'file://examples/dbt';

CREATE TASK build_shop
    WAREHOUSE = compute_wh
    SCHEDULE = '60 minutes'
    TASK_AUTO_RETRY_ATTEMPTS = 1
AS EXECUTE DBT PROJECT shop ARGS = 'build';

ALTER TASK build_shop RESUME;
