select
    orders.order_id,
    orders.status,
    item.value:sku::string as sku,
    item.value:count::int as quantity
from {{ ref('orders') }} as orders, lateral flatten(input => orders.items) as item
