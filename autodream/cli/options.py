"""The options that commands share."""

import click

home_option = click.option(
    "--home",
    "folder",
    metavar="DIR",
    help="The agent's home. Default: AUTODREAM_HOME, else found upward from here.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
page_option = click.option("--page", type=click.IntRange(min=1), metavar="N", help="Which page to print.")
