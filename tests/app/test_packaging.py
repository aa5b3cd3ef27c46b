import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from support.programs import ROOT, require


def test_the_wheel_holds_one_package_and_runs_the_example(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for folder in ("app", "engine", "proxy", "scheduler"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    files = {path.relative_to(source) for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    uv = require(Path(sys.executable).with_name("uv"))
    subprocess.run([uv, "build", "--quiet", "--wheel", "--python", sys.executable], cwd=source, check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        packed = {Path(name) for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(installed)
    assert packed == {Path("snowpond", *file.parts[file.parts[0] == "app" :]) for file in files}

    check = "SELECT SYSTEM$ADVANCE_CLOCK('0 seconds'); SELECT SUM(orders) FROM analytics.product_sales"
    command = [
        sys.executable,
        "-m",
        "snowpond",
        "run",
        "--clock=2030-01-07",
        "--format=csv",
        ROOT / "examples/orders",
        "-",
    ]
    ended = subprocess.run(command, cwd=installed, input=check, capture_output=True, text=True, check=True)
    assert ended.stdout.endswith("SUM(ORDERS)\n3\n")
