"""The errors that a user is meant to read."""


class AutodreamError(Exception):
    """Something was refused or failed. The message names the cause and the fix."""


class NewerFormatError(AutodreamError):
    """A stored file was written by a later release."""

    def __init__(self, path: object, found: object, known: int) -> None:
        super().__init__(
            f"{path} has format version {found}, and this release reads up to {known}. Upgrade autodream."
        )
