"""What a front end may import of this feature. It is apart from `engine.api`, so that a launch need not load it."""

from snowpond.engine.features.loading.stages.commands import FileTransfer
from snowpond.engine.features.loading.stages.staged_binds import staged_binds

__all__ = ["FileTransfer", "staged_binds"]
