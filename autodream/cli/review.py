"""`review`."""

import click

from autodream.cli.entries import grounds, heading, indented
from autodream.cli.options import home_option, json_option, settled_home
from autodream.cli.output import say, say_json
from autodream.dream import decisions
from autodream.dream.log import read_log


@click.command()
@click.option("--approve", multiple=True, metavar="ID", help="Apply this held edit, or all of this dream's.")
@click.option("--reject", multiple=True, metavar="ID", help="Drop this held edit, or all of this dream's.")
@home_option
@json_option
def review(approve: tuple[str, ...], reject: tuple[str, ...], folder: str | None, as_json: bool) -> None:
    """List the held edits, or approve or reject them.

    Example: autodream review --approve 20260307-4f2a1c.2
    """
    home = settled_home(folder)
    if approve or reject:
        decisions.held_named(read_log(home), reject)  # A wrong id must stop the approvals too.
        approved = decisions.approve(home, approve) if approve else []
        decided = {"approved": approved, "rejected": decisions.reject(home, reject)}
        if as_json:
            say_json({state: [entry.id for entry in entries] for state, entries in decided.items()})
        else:
            say(
                "\n".join(
                    f"{e.id} {heading(e, state)}" for state, entries in decided.items() for e in entries
                )
            )
        return
    waiting = [(entry, decisions.held_diff(home, entry)) for entry in read_log(home).waiting()]
    if as_json:
        say_json([entry.as_json() | {"diff": diff} for entry, diff in waiting])
        return
    for entry, diff in waiting:
        say(f"{entry.id} {heading(entry)}{indented([*grounds(entry), *diff.split(chr(10))])}")
    say("Decide with --approve ID or --reject ID." if waiting else "No edit is held.")
