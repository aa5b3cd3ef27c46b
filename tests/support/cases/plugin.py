"""Has pytest collect each case as a test."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from support.cases.playing import Mismatch, play
from support.cases.reading import read_cases
from support.programs import ROOT


def pytest_collect_file(parent, file_path):
    if file_path.suffix == ".sql" and file_path.is_relative_to(ROOT / "tests" / "cases"):
        return CaseFile.from_parent(parent, path=file_path)
    return None


class CaseFile(pytest.File):
    def collect(self):
        for case in read_cases(self.path):
            yield CaseItem.from_parent(self, name=case.name, case=case)


class CaseItem(pytest.Item):
    def __init__(self, *, case, **arguments):
        super().__init__(**arguments)
        self.case = case

    def runtest(self):
        with TemporaryDirectory() as folder:
            play(self.case, Path(folder).resolve())

    def repr_failure(self, excinfo, style=None):
        if isinstance(excinfo.value, Mismatch):
            return f"{self.path.relative_to(ROOT)}, {excinfo.value}"
        return super().repr_failure(excinfo, style="short")

    def reportinfo(self):
        return self.path, self.case.line - 1, self.name
