shop:
  target: dev
  outputs:
    dev:
      type: postgres
      host: 127.0.0.1
      port: "{{ env_var('SNOWPOND_PORT', '5433') | int }}"
      user: dbt
      password: "{{ env_var('SNOWPOND_PASSWORD', '') }}"
      dbname: snowpond
      schema: analytics
      threads: 4
