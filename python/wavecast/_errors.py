"""Exceptions and warnings. Their messages are those of the command line."""


class Error(Exception):
    """Why wavecast could not answer."""


class FileError(Error):
    """A file cannot be read or written, or holds something wrong."""

    def __init__(self, message: str, file: str, line: int | None) -> None:
        super().__init__(message, file, line)
        self.file = file
        self.line = line

    def __str__(self) -> str:
        return str(self.args[0])


class InvalidInput(Error, ValueError):
    """A name, a value or a combination of them makes no sense, or is past a stated limit."""


class CannotLaunch(Error):
    """Not even one workgroup fits on a compute unit."""


class DoesNotCompile(Error):
    """The compiler refuses the source. The message ends with the compiler's own."""


class Caveat(UserWarning):
    """Something to know of an input or an answer. The result's `warnings` has it too."""
