"""From a file to its cases."""

from dataclasses import dataclass, field

_ACTIONS = ("on", "sleep", "file", "restart")


@dataclass
class Statement:
    line: int
    text: str
    patience: float = 0
    rows: list[str] | None = None
    columns: str | None = None
    error: str | None = None
    notice: str | None = None

    @property
    def expects_something(self):
        return self.rows is not None or self.columns or self.error or self.notice


@dataclass
class Action:
    line: int
    verb: str
    argument: str
    content: str = ""


@dataclass
class Case:
    line: int
    name: str
    flags: str
    steps: list[Statement | Action] = field(default_factory=list)


def read_cases(path):
    preamble = Case(0, "", "")
    cases, patience = [preamble], 0.0
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        case = cases[-1]
        step = case.steps[-1] if case.steps else None
        match _classified(line):
            case "case", name:
                cases.append(Case(number, name, preamble.flags))
            case "server", flags:
                case.flags = flags
            case "within", seconds:
                patience = float(seconds)
            case verb, argument if verb in _ACTIONS:
                case.steps.append(Action(number, verb, argument))
            case "--|", text:
                step.content += text + "\n"
            case "-->", row:
                step.rows = [*(step.rows or ()), *([] if row == "(no rows)" else [row])]
            case "--!", pattern:
                step.error = pattern
            case "--~", pattern:
                step.notice = pattern
            case "columns", names:
                step.columns = names
            case "continuation", text:
                step.text += "\n" + text
            case "statement", text:
                case.steps.append(Statement(number, text, patience))
                patience = 0.0
    assert not preamble.steps, f"{path} has a step outside any case"
    for case in cases[1:]:
        checks = [step for step in case.steps if isinstance(step, Statement) and step.expects_something]
        assert checks, f"{path}:{case.line} expects nothing"
    return cases[1:]


def _classified(line):
    if line[:3] in ("--|", "-->", "--!", "--~"):
        return line[:3], line[4:]
    if line.startswith("--") or not line.strip():
        word, colon, rest = line[3:].partition(":")
        return (word, rest.strip()) if colon and word not in ("statement", "continuation") else ("comment", line)
    return "continuation" if line[0].isspace() else "statement", line
