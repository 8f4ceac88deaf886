"""`autodream replay`."""

import click

from autodream.errors import AutodreamError


@click.command()
def replay() -> None:
    """Score what past scans would have found against what came later.

    \b
    Example:
      autodream replay
    """
    raise AutodreamError("The replay is not built yet.")
