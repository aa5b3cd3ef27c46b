name: snowpond

services:
  snowpond:
    build: .
    command: [serve, --host, 0.0.0.0, --data, /data, --init, /examples/orders, --http-port, "8085", --ui-port, "8433"]
    environment:
      SNOWPOND_PASSWORD: ${SNOWPOND_PASSWORD:-snowpond}
    ports:
      - 127.0.0.1:5433:5433
      - 127.0.0.1:8085:8085
      - 127.0.0.1:8433:8433
    volumes:
      - data:/data
    healthcheck:
      test:
        - CMD-SHELL
        - echo 'SELECT 1' | PGPASSWORD="$$SNOWPOND_PASSWORD" snowpond run --url postgresql://snowpond@127.0.0.1:5433/snowpond -
      interval: 30s
      timeout: 10s
      start_period: 20s

  # docker compose --profile bi up
  superset:
    profiles: [bi]
    build: examples/superset
    environment:
      ADMIN_PASSWORD: ${SNOWPOND_PASSWORD:-snowpond}
      SUPERSET_SECRET_KEY: ${SUPERSET_SECRET_KEY:-only-for-a-laptop}
      SNOWPOND_URL: postgresql://superset:${SNOWPOND_PASSWORD:-snowpond}@snowpond:5433/snowpond
    ports:
      - 127.0.0.1:8088:8088
    volumes:
      - superset:/data
    depends_on:
      snowpond:
        condition: service_healthy

volumes:
  data:
  superset:
