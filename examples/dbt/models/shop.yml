sources:
  - name: raw
    tables:
      - name: events

seeds:
  - name: products
    config:
      column_types: {price: "numeric(8, 2)"}

models:
  - name: orders
    description: The latest state of each order.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
  - name: order_lines
    columns:
      - name: sku
        data_tests:
          - relationships:
              arguments: {to: ref('products'), field: sku}
  - name: revenue
    description: What each product has brought in.
    config:
      contract: {enforced: true}
    columns:
      - {name: product, data_type: text, constraints: [{type: not_null}]}
      - {name: paid, data_type: "numeric(12, 2)", description: Open orders don't count.}

snapshots:
  - name: order_history
    relation: ref('orders')
    config: {unique_key: order_id, strategy: check, check_cols: [status]}

unit_tests:
  - name: only_paid_orders_count
    model: revenue
    given:
      - input: ref('order_lines')
        rows:
          - {sku: tea, status: paid, quantity: 3}
          - {sku: tea, status: open, quantity: 1}
      - input: ref('products')
        rows:
          - {sku: tea, name: Green tea, price: 5.75}
    expect:
      rows:
        - {product: Green tea, paid: 17.25}
