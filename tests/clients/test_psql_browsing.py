"""psql's backslash commands and its tab completion."""

import os
import pty
import subprocess

import pytest

from support.programs import require

CUSTOMERS = ["id|bigint||not null|", "name|character varying(40)||not null|", "Mixed Case|text|||"]


def psql(shop, command, *flags):
    done = subprocess.run([require("psql"), "-XA", *flags, shop.url, "-c", command], capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.splitlines()


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        (r"\l", ["snowpond|accountadmin|UTF8|C|C||libc|"]),
        (r"\dn", ["public|accountadmin", "sales|accountadmin"]),
        (r"\dt", ["public|customers|table|accountadmin", "public|totals|table|accountadmin"]),
        (r"\dt+ c*", ["public|customers|table|accountadmin|permanent|heap||People"]),
        (r"\dt sales.*", ["sales|orders|table|accountadmin"]),
        (r"\dv", ["public|changes|view|accountadmin", "public|names|view|accountadmin"]),
        (r"\df", ["public|doubled|double precision|n double precision|func"]),
        (r"\du sysadmin", ["sysadmin|Cannot login|{}"]),
        (r"\d customers", [*CUSTOMERS, "balance|numeric(12,2)|||0"]),
        (r"\d+ totals", ["n|bigint||||plain|||"]),
        (r"\sv names", ["CREATE OR REPLACE VIEW public.names AS", "SELECT name FROM customers"]),
    ],
)
def test_listings(shop, command, lines):
    assert psql(shop, command, "-t") == lines


def test_describing_shows_keys_and_comments(shop):
    lines = psql(shop, r"\d+ customers")
    assert lines[3] == "name|character varying(40)||not null||extended|||In full"
    assert lines[6:] == [
        "Indexes:",
        '    "customers_pkey" PRIMARY KEY, btree (id)',
        '    "name_key" UNIQUE CONSTRAINT, btree (name)',
        "Referenced by:",
        '    TABLE "sales.orders" CONSTRAINT "orders_customer" FOREIGN KEY (customer) REFERENCES customers(id)',
        "Access method: heap",
    ]


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("select * from cus", "customers"),
        ("select * from sales.o", "orders"),
        ("update customers set bal", "balance"),
        ("drop function dou", "doubled"),
        (r"\c snow", "snowpond"),
    ],
)
def test_tab_completion(shop, typed, completed):
    ours, theirs = pty.openpty()
    command = [require("psql"), "-X", "-v", f"HISTFILE={os.devnull}", shop.url]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:

        def read_until(text):
            shown = ""
            while text not in shown:
                shown += os.read(ours, 1024).decode()
            return shown

        try:
            read_until("=#")
            os.write(ours, f"{typed}\t%".encode())
            assert read_until("%").endswith(f"{completed} %")
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
