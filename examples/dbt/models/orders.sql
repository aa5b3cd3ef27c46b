{{ config(
    materialized='incremental',
    incremental_strategy='merge',
    unique_key='order_id',
    post_hook='create stream if not exists {{ this.schema }}.order_changes on table {{ this }}',
) }}

select order_id, status, items, seq
from {{ ref('stg_events') }}
{% if is_incremental() %}
where seq > (select max(seq) from {{ this }})
{% endif %}
qualify row_number() over (partition by order_id order by seq desc) = 1
