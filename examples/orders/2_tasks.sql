USE SCHEMA analytics;

-- Stands in for the shop.
CREATE TASK feed_orders WAREHOUSE = compute_wh SCHEDULE = '10 seconds' TASK_AUTO_RETRY_ATTEMPTS = 1 AS
    INSERT INTO raw.orders (customer, product, amount)
    SELECT ['north', 'south', 'east', 'west'][UNIFORM(0, 3, RANDOM())],
           ['kettle', 'teapot', 'mug'][UNIFORM(0, 2, RANDOM())],
           UNIFORM(500, 4000, RANDOM()) / 100
    FROM TABLE(GENERATOR(ROWCOUNT => 3));

-- With no schedule, this runs when the stream has something new. An update comes as a DELETE and an INSERT.
CREATE TASK merge_orders WAREHOUSE = compute_wh USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS = 10
    WHEN SYSTEM$STREAM_HAS_DATA('raw.order_changes') AS
    MERGE INTO orders o
    USING (SELECT * FROM raw.order_changes WHERE NOT (METADATA$ACTION = 'DELETE' AND METADATA$ISUPDATE)) c
    ON o.id = c.id
    WHEN MATCHED AND c.METADATA$ACTION = 'DELETE' THEN DELETE
    WHEN MATCHED THEN UPDATE SET customer = c.customer, product = c.product, amount = c.amount, status = c.status
    WHEN NOT MATCHED AND c.METADATA$ACTION = 'INSERT' THEN INSERT VALUES (c.id, c.customer, c.product, c.amount, c.status);

CREATE TASK sum_products WAREHOUSE = compute_wh AFTER merge_orders AS
    INSERT OVERWRITE INTO product_sales SELECT product, COUNT(*), SUM(amount) FROM orders GROUP BY ALL;

CREATE TASK sum_customers WAREHOUSE = compute_wh AFTER merge_orders AS
    INSERT OVERWRITE INTO customer_spend SELECT customer, COUNT(*), SUM(amount) FROM orders GROUP BY ALL;

SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('merge_orders');
ALTER TASK feed_orders RESUME;
