"""The options that commands share."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from autodream.hosts.home import Home

home_option = click.option(
    "--home",
    "folder",
    metavar="DIR",
    help="The agent's home. Default: AUTODREAM_HOME, else found upward from here.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
page_option = click.option("--page", type=click.IntRange(min=1), metavar="N", help="Which page to print.")
dream_option = click.option(
    "--dream", "dream_id", metavar="ID", help="Refuse unless this dream still holds the lease."
)


def settled_home(folder: str | None, host: str | None = None) -> "Home":
    """The home, with any write that a crash interrupted finished or taken back."""
    from autodream.dream.transaction import settle
    from autodream.hosts.home import open_home

    home = open_home(folder, host=host)
    settle(home)
    return home
