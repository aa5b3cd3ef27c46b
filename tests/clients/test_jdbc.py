import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from support.programs import require
from support.wire import ENDLESS


def test_pgjdbc(snowpond):
    java = require("java"), "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"
    program = (
        "-Duser.timezone=Asia/Tokyo",
        "-cp",
        require("/usr/share/java/postgresql.jar"),
        Path(__file__).with_name("Jdbc.java"),
    )
    url = f"jdbc:postgresql://127.0.0.1:{urlsplit(snowpond.url).port}/snowpond?user=tester"
    done = subprocess.run([*java, *program, url, ENDLESS], capture_output=True, text=True, check=False)
    rest = "-1234.50|0.1|true|[0, -1]|2030-01-07|2030-01-07 01:02:03.5|2030-01-06T19:32:03Z"
    rows = [f"0|null|{rest}", *(f"{-n}|it's \\new 🦆|{rest}" for n in range(1, 7))]
    assert done.stdout.splitlines() == ["inserted 7", "deleted 7", *rows, "sum -21", "57014 true"], done.stderr
