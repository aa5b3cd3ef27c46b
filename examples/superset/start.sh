#!/bin/sh
# Sets Superset up on first use, and serves it. The user admin signs in with ADMIN_PASSWORD. Arguments go to `superset run`.
set -eu
superset db upgrade
superset fab create-admin --username admin --password "$ADMIN_PASSWORD" \
    --firstname Local --lastname Admin --email admin@localhost
superset init
superset set-database-uri --database_name snowpond --uri "$SNOWPOND_URL"
exec superset run --with-threads "$@"
