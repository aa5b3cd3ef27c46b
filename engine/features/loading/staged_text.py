"""Reads a staged script, for EXECUTE IMMEDIATE FROM."""

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.features.loading import compression
from snowpond.engine.features.loading.stages.files import find_files, not_found
from snowpond.engine.features.loading.stages.locations import Reference
from snowpond.engine.features.loading.stages.paths import file_errors
from snowpond.engine.runtime.session import Session

_LONGEST_TEXT = 10 * 2**20


def staged_text(session: Session, reference: str) -> str:
    """The text of the file `@stage/path`, which must be UTF-8, uncompressed and of at most 10 MB."""
    location = Reference.parse(reference).locate(session)
    files, _ = find_files(location, [location.prefix])
    if not files:
        raise not_found(location, location.prefix)
    [file] = files
    if file.size > _LONGEST_TEXT:
        raise invalid(f"File '{file.label}' is larger than 10 MB", Condition.LIMIT_EXCEEDED)
    with file_errors(file.label):
        if compression.detect(file.path) != compression.NONE:
            raise invalid(
                f"File '{file.label}' is compressed: PUT it with AUTO_COMPRESS = FALSE", Condition.BAD_FILE_FORMAT
            )
        try:
            return file.path.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise invalid(f"File '{file.label}' is not in UTF-8", Condition.INVALID_ENCODING) from None
