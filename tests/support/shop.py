"""A small database for clients to browse."""

SHOP = """
CREATE SCHEMA sales;
USE SCHEMA public;
CREATE TABLE customers (
    id BIGINT CONSTRAINT customers_pkey PRIMARY KEY,
    name VARCHAR(40) NOT NULL COMMENT 'In full',
    "Mixed Case" TEXT,
    balance NUMERIC(12, 2) DEFAULT 0,
    CONSTRAINT name_key UNIQUE (name)
) COMMENT = 'People';
CREATE TABLE sales.orders (
    id BIGINT, line BIGINT, customer BIGINT, placed TIMESTAMP(3), details VARIANT,
    CONSTRAINT orders_pkey PRIMARY KEY (id, line),
    CONSTRAINT orders_customer FOREIGN KEY (customer) REFERENCES public.customers (id)
);
CREATE VIEW names AS SELECT name FROM customers;
CREATE STREAM changes ON TABLE customers;
CREATE DYNAMIC TABLE totals TARGET_LAG = '1 minute' WAREHOUSE = compute_wh AS SELECT COUNT(*) AS n FROM customers;
CREATE FUNCTION doubled(n FLOAT) RETURNS FLOAT AS 'n * 2';
"""
