"""trio itself, imported when one of its names is first read. That takes a sixth of a launch, and many need no job."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trio import *  # noqa: F403
    from trio import lowlevel as lowlevel
else:

    def __getattr__(name: str) -> object:
        if name.startswith("__"):  # tools look for such names in every module
            raise AttributeError(name)
        found = globals()[name] = getattr(import_module("trio"), name)
        return found
