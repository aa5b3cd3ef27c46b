"""What EXECUTE IMMEDIATE FROM takes for a script."""

import gzip

import pytest

from snowpond import Error


def test_a_script_is_one_small_plain_file_of_the_stage(dock, tmp_path):
    dock.drop("marked.sql", "\ufeffSELECT 'é'")
    assert dock.sql("EXECUTE IMMEDIATE FROM @inbox/marked.sql") == [("é",)]
    dock.drop("packed.sql", gzip.compress(b"SELECT 1"))
    dock.drop("latin.sql", b"SELECT '\xe9'")
    dock.drop("large.sql", b" " * (10 * 2**20 + 1))
    (tmp_path / "private.sql").write_text("SELECT 1")
    (dock.folder / "link.sql").symlink_to(tmp_path / "private.sql")
    for name, message in {
        "packed.sql": "AUTO_COMPRESS",
        "latin.sql": "UTF-8",
        "large.sql": "10 MB",
        "marked": "not found",
        "link.sql": "not found",
        "../../private.sql": "not found",
    }.items():
        with pytest.raises(Error, match=message):
            dock.sql(f"EXECUTE IMMEDIATE FROM @inbox/{name}")
