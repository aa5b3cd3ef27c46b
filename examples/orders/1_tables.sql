-- A shop's orders. RAW holds what the shop writes, and ANALYTICS what the pipeline makes of it.
CREATE SCHEMA raw;
CREATE TABLE raw.orders (
    id         INT AUTOINCREMENT ORDER,
    customer   STRING,
    product    STRING,
    amount     NUMBER(10, 2),
    status     STRING DEFAULT 'placed',
    ordered_at TIMESTAMP_LTZ DEFAULT CURRENT_TIMESTAMP()
);
CREATE STREAM raw.order_changes ON TABLE raw.orders;

CREATE SCHEMA analytics;
CREATE TABLE analytics.orders (id INT, customer STRING, product STRING, amount NUMBER(10, 2), status STRING);
CREATE TABLE analytics.product_sales (product STRING, orders INT, revenue NUMBER(12, 2));
CREATE TABLE analytics.customer_spend (customer STRING, orders INT, spent NUMBER(12, 2));

INSERT INTO raw.orders (customer, product, amount)
VALUES ('north', 'kettle', 30), ('south', 'teapot', 18.5), ('north', 'teapot', 18.5);
