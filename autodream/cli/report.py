"""`report`."""

from pathlib import Path

import click

from autodream.cli.coverage import map_of
from autodream.cli.options import home_option, json_option, repo_option, settled_home
from autodream.cli.output import say, say_json, warn
from autodream.errors import AutodreamError


@click.command()
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, resolve_path=True, path_type=Path),
    metavar="FILE",
    help="Where to write it. Default: report.html in the private folder, which is never committed.",
)
@home_option
@repo_option
@json_option
def report(output: Path | None, folder: str | None, repo: Path | None, as_json: bool) -> None:
    """Write dreams, findings and coverage as one HTML page that works offline, and print its path.

    Example: xdg-open "$(autodream report)"
    """
    from autodream.report.page import write_report

    home = settled_home(folder)
    try:
        coverage = map_of(home, repo)
    except AutodreamError as error:
        if repo:
            raise
        warn(f"The report has no coverage map. {error}")
        coverage = None
    path = write_report(home, coverage, output)
    if output:
        warn("The page quotes memory and transcripts, and a later redaction will not reach this copy.")
    if as_json:
        say_json({"path": path})
    else:
        say(str(path))
