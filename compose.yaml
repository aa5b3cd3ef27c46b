name: snowpond

services:
  snowpond:
    build: .
    command: [serve, --host, 0.0.0.0, --data, /data, --init, /examples/orders, --ui-port, "8433"]
    environment:
      SNOWPOND_PASSWORD: ${SNOWPOND_PASSWORD:-snowpond}
    ports:
      - 127.0.0.1:5433:5433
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

volumes:
  data:
