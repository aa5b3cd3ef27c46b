"""The public exception."""


class Error(Exception):
    """A statement failed, a script could not be read, or the server could not start."""

    def __init__(self, message: str, *, sqlstate: str | None = None, hint: str | None = None, place: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.sqlstate = sqlstate
        self.hint = hint
        self.place = place
        """`file:line`, if it happened in a script."""

    def __str__(self) -> str:
        return f"{self.place}{': ' if self.place else ''}{self.message}" + (f"\n  {self.hint}" if self.hint else "")
