-- What Python's logs and traces leave in the event table.

-- case: Python's logging goes to the event table with its logger's name and extra attributes
-- source: https://docs.snowflake.com/en/developer-guide/logging-tracing/logging-python
CREATE EVENT TABLE journal;
ALTER DATABASE test_db SET EVENT_TABLE = test_db.public.journal;
ALTER DATABASE test_db SET LOG_LEVEL = INFO;
CREATE PROCEDURE fire() RETURNS STRING LANGUAGE PYTHON RUNTIME_VERSION = '3.12' PACKAGES = ('snowflake-snowpark-python') HANDLER = 'main'
  AS $$
  import logging
  log = logging.getLogger('kiln')
  def main(session):
      log.debug('too quiet')
      log.info('loaded %d pots', 12, extra={'shelf': 'top'})
      log.critical('cracked')
      return 'fired'
  $$;
CALL fire();
SELECT record['severity_text']::STRING, value::STRING, record_attributes['shelf']::STRING
  FROM journal WHERE record_type = 'LOG' AND scope['name']::STRING = 'kiln' ORDER BY 1;
--> FATAL | cracked | NULL
--> INFO | loaded 12 pots | top

-- case: a logger's own level overrides LOG_LEVEL, and a function can trace
-- source: https://docs.snowflake.com/en/developer-guide/logging-tracing/logging-python
CREATE EVENT TABLE journal;
ALTER DATABASE test_db SET EVENT_TABLE = test_db.public.journal LOG_LEVEL = ERROR TRACE_LEVEL = ON_EVENT;
CREATE FUNCTION glaze() RETURNS INT LANGUAGE PYTHON RUNTIME_VERSION = '3.12' PACKAGES = ('snowflake-telemetry-python') HANDLER = 'go' AS $$
  import logging
  from snowflake import telemetry
  logging.getLogger('chatty').setLevel(logging.DEBUG)
  def go():
      logging.getLogger('quiet').warning('unheard')
      logging.getLogger('chatty').debug('heard')
      telemetry.add_event('dipped', {'coats': 2})
      telemetry.set_span_attribute('colour', 'blue')
  $$;
SELECT glaze();
SELECT record_type, value::STRING, COALESCE(record_attributes['code.lineno'], record_attributes:coats, record_attributes:colour)::STRING FROM journal ORDER BY 1;
--> LOG | heard | 7
--> SPAN | NULL | blue
--> SPAN_EVENT | NULL | 2
