"""`python -m benchmarks [NAME...]` prints the figures as a Markdown table."""

import sys
from importlib import import_module
from pathlib import Path

_FIRST = ("statements", "tpch", "startup", "growth")

files = [file for file in Path(__file__).parent.glob("[!_]*.py") if "def measure(" in file.read_text()]
everything = [*_FIRST, *sorted(file.stem for file in files if file.stem not in _FIRST)]
if unknown := set(sys.argv[1:]) - set(everything):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(everything)}.")

print("| Work | Measured | Target | Detail |\n|---|---|---|---|")
for name in sys.argv[1:] or everything:
    print(f"| **{name}** | | | |")
    for figure in import_module(f"benchmarks.{name}").measure():
        print(figure, flush=True)
