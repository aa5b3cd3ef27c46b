select
    seq,
    payload:id::int as order_id,
    payload:status::string as status,
    payload:items as items
from {{ source('raw', 'events') }}
