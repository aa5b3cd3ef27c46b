name: shop
profile: shop

# As dbt-snowflake does. With quotes, `orders` would be the case-sensitive name "orders".
quoting: {database: false, schema: false, identifier: false}

seeds:
  +quote_columns: false

models:
  +persist_docs: {relation: true, columns: true}
