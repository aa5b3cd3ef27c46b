-- What the project reads: orders as JSON. A later event for an order replaces the earlier ones.
CREATE SCHEMA raw;
CREATE TABLE raw.events (seq INT AUTOINCREMENT ORDER, payload VARIANT);

INSERT INTO raw.events (payload)
SELECT PARSE_JSON(column1) FROM VALUES
    ('{"id": 1, "status": "paid", "items": [{"sku": "tea", "count": 2}, {"sku": "mug", "count": 1}]}'),
    ('{"id": 2, "status": "open", "items": [{"sku": "pot", "count": 1}]}');
