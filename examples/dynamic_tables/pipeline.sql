-- Sensor readings arrive as JSON. Three dynamic tables keep them clean, summed by the hour, and checked.
--     snowpond run examples/dynamic_tables/pipeline.sql --clock 2030-01-07T00:00:00Z
CREATE TABLE sensors (id INT, room STRING, highest_allowed NUMBER(4, 1));
CREATE TABLE messages (body VARIANT);

-- A sensor may send a reading again, to correct it. The last message counts.
CREATE DYNAMIC TABLE readings TARGET_LAG = DOWNSTREAM WAREHOUSE = compute_wh AS
    SELECT body:sensor::INT AS sensor, r.value:at::TIMESTAMP_NTZ AS taken_at, r.value:celsius::NUMBER(4, 1) AS celsius
    FROM messages, LATERAL FLATTEN(INPUT => body:readings) r
    QUALIFY ROW_NUMBER() OVER (PARTITION BY sensor, taken_at ORDER BY body:serial::INT DESC) = 1;

CREATE DYNAMIC TABLE hourly TARGET_LAG = DOWNSTREAM WAREHOUSE = compute_wh AS
    SELECT sensor, DATE_TRUNC('hour', taken_at) AS hour, COUNT(*) AS readings, MAX(celsius) AS highest
    FROM readings GROUP BY ALL;

CREATE DYNAMIC TABLE too_warm TARGET_LAG = '5 minutes' WAREHOUSE = compute_wh AS
    SELECT s.room, h.hour, h.highest
    FROM hourly h JOIN sensors s ON s.id = h.sensor
    WHERE h.highest > s.highest_allowed;

INSERT INTO sensors VALUES (1, 'cellar', 14), (2, 'pantry', 20);
INSERT INTO messages SELECT PARSE_JSON(column1) FROM VALUES
    ('{"serial": 1, "sensor": 1, "readings": [{"at": "2030-01-06 23:10", "celsius": 12}, {"at": "2030-01-06 23:40", "celsius": 41}]}'),
    ('{"serial": 2, "sensor": 2, "readings": [{"at": "2030-01-06 23:15", "celsius": 21.5}]}');
SELECT SYSTEM$ADVANCE_CLOCK('5 minutes');
SELECT * FROM too_warm ORDER BY room;

-- The cellar's 41 was a slip.
INSERT INTO messages SELECT PARSE_JSON('{"serial": 3, "sensor": 1, "readings": [{"at": "2030-01-06 23:40", "celsius": 13}]}');
SELECT SYSTEM$ADVANCE_CLOCK('5 minutes');
SELECT * FROM too_warm ORDER BY room;

SELECT name, data_timestamp, refresh_action, statistics:numInsertedRows AS inserted, statistics:numDeletedRows AS deleted
FROM TABLE(INFORMATION_SCHEMA.DYNAMIC_TABLE_REFRESH_HISTORY())
WHERE refresh_trigger = 'SCHEDULED' AND refresh_action <> 'NO_DATA'
ORDER BY data_timestamp, name;
