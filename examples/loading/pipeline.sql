-- Every hour, load the day's new bike rides from a bucket, rebuild two summaries, and send an email.
-- The bucket is a local folder: --map-url s3://city-bikes=examples/loading/bucket

CREATE DATABASE bikes;

CREATE FILE FORMAT gzipped_csv
  TYPE = CSV COMPRESSION = GZIP SKIP_HEADER = 1 FIELD_OPTIONALLY_ENCLOSED_BY = '"';
CREATE STAGE landing URL = 's3://city-bikes/rides/' FILE_FORMAT = gzipped_csv;

CREATE TABLE rides (ride INT, rider INT, started TIMESTAMP_NTZ, dock STRING, minutes INT, rate NUMBER(4, 2));
CREATE TABLE takings_by_dock (day DATE, dock STRING, takings NUMBER(10, 2));
CREATE TABLE riders (rider INT, rides INT, minutes INT);

CREATE NOTIFICATION INTEGRATION fleet_mail TYPE = EMAIL ENABLED = TRUE;

-- A file loads once, so the task can look at the whole stage each time. A bad row is left out.
CREATE TASK load_rides WAREHOUSE = compute_wh SCHEDULE = 'USING CRON 0 * * * * UTC' AS
  COPY INTO rides FROM @landing PATTERN = '.*[.]csv[.]gz' ON_ERROR = CONTINUE;

CREATE TASK sum_docks WAREHOUSE = compute_wh AFTER load_rides AS
  INSERT OVERWRITE INTO takings_by_dock SELECT started::DATE, dock, SUM(minutes * rate) FROM rides GROUP BY ALL;

CREATE TASK sum_riders WAREHOUSE = compute_wh AFTER load_rides AS
  INSERT OVERWRITE INTO riders SELECT rider, COUNT(*), SUM(minutes) FROM rides GROUP BY rider;

CREATE TASK tell_fleet WAREHOUSE = compute_wh FINALIZE = load_rides AS
DECLARE
  report STRING;
BEGIN
  SELECT ZEROIFNULL(SUM(row_count)) || ' rides loaded, ' || ZEROIFNULL(SUM(error_count)) || ' rejected' INTO :report
  FROM TABLE(INFORMATION_SCHEMA.COPY_HISTORY(TABLE_NAME => 'rides', START_TIME => DATEADD(minute, -59, CURRENT_TIMESTAMP())));
  CALL SYSTEM$SEND_EMAIL('fleet_mail', 'fleet@example.com', 'Hourly rides', :report);
END;

ALTER TASK tell_fleet RESUME;
SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('load_rides');
