{{ config(materialized='table') }}

select
    products.name as product,
    sum(iff(lines.status = 'paid', lines.quantity * products.price, 0))::numeric(12, 2) as paid
from {{ ref('order_lines') }} as lines
join {{ ref('products') }} as products using (sku)
group by all
