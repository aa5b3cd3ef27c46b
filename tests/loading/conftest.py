import pytest

from snowpond import Snowpond


class Dock:
    """A server whose stage `inbox` is the folder `inbox`."""

    def __init__(self, pond, root):
        self.root, self.folder = root, root / "inbox"
        self.sql, self.advance, self.url = pond.sql, pond.advance, pond.url
        self.sql(f"CREATE STAGE inbox URL = 'file://{self.folder}/'")

    def drop(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


@pytest.fixture
def dock(tmp_path):
    root = tmp_path / "allowed"
    with Snowpond(allow_paths=[root], map_urls={"s3://bucket": tmp_path / "bucket"}) as pond:
        yield Dock(pond, root)
