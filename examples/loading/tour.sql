-- Run the pipeline's first hour, and look at what it did:
--
--   snowpond run --clock 2030-01-07T08:30:00Z --map-url s3://city-bikes=examples/loading/bucket \
--       examples/loading/pipeline.sql examples/loading/tour.sql

SELECT SYSTEM$ADVANCE_CLOCK('1 hour');

SELECT file_name, status, row_count, first_error_message, first_error_line_number
FROM TABLE(INFORMATION_SCHEMA.COPY_HISTORY(TABLE_NAME => 'rides', START_TIME => DATEADD(day, -1, CURRENT_TIMESTAMP())));

SELECT * FROM takings_by_dock ORDER BY day, dock;
SELECT * FROM riders ORDER BY rider;
SELECT sent_at, subject, body FROM SNOWPOND.LOCAL.OUTBOX;
