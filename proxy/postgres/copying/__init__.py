"""The data of `COPY ... FROM STDIN` and `COPY ... TO STDOUT`: text, CSV and binary."""
