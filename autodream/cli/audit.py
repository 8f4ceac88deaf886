"""`log` and `undo`."""

import click

from autodream.cli.entries import details, heading, indented
from autodream.cli.options import home_option, json_option, settled_home
from autodream.cli.output import say, say_json, warn
from autodream.dream.log import Entry, read_log
from autodream.times import show_time

_RECENT_DREAMS = 10


@click.command()
@click.argument("dream", required=False)
@click.option("--all", "everything", is_flag=True, help=f"Every dream, not only the last {_RECENT_DREAMS}.")
@home_option
@json_option
def log(dream: str | None, everything: bool, folder: str | None, as_json: bool) -> None:
    """List recent dreams with their reasons, or one DREAM with its text and evidence.

    Example: autodream log 20260307-4f
    """
    home = settled_home(folder)
    book = read_log(home)
    if book.skipped:
        warn(f"Skipped {book.skipped} torn or foreign lines in {home.log_path}.")
    dreams = [book.find_dream(dream)] if dream else list(dict.fromkeys(entry.dream for entry in book.entries))
    shown = dreams if everything else dreams[-_RECENT_DREAMS:]
    if len(shown) < len(dreams):
        warn(f"{len(dreams) - len(shown)} earlier dreams are left out. Add --all to list them.")
    if as_json:
        say_json([entry.as_json() for entry in book.entries if entry.dream in set(shown)])
        return
    actions = book.actions()
    for name in shown:
        say(_dream_line([entry for entry in book.entries if entry.dream == name]))
        for entry, state in actions:
            if entry.dream == name:
                say(
                    f"  {entry.number}. {heading(entry, state)}{indented(details(entry) if dream else [], 6)}"
                )
    if not shown:
        say("No dream has been logged yet.")


def _dream_line(entries: list[Entry]) -> str:
    end = next((entry for entry in entries if entry.event in ("recorded", "abandoned")), None)
    line = f"Dream {entries[0].dream}, {show_time(entries[0].timestamp)}: "
    if end is None or end.event == "abandoned":
        return line + (f"abandoned. {end.reason}" if end else "not recorded yet")
    sizes = end.as_json()
    return f"{line}{sizes.get('total_block_chars_before')} to {sizes.get('total_block_chars_after')} chars"


@click.command()
@click.argument("dream", required=False)
@click.option(
    "--action", type=click.IntRange(min=1), metavar="N", help="Undo only this action, as `log` numbers it."
)
@home_option
@json_option
def undo(dream: str | None, action: int | None, folder: str | None, as_json: bool) -> None:
    """Undo DREAM, by default the latest with an edit in effect. Later edits to other text are kept.

    Example: autodream undo --action 2
    """
    from autodream.dream import decisions

    result = decisions.undo(settled_home(folder), dream, action)
    if as_json:
        say_json(result.as_json())
        return
    say(f"Undone in dream {result.dream}:{indented([f'{e.number}. {heading(e)}' for e in result.undone], 2)}")
    for entry in result.redacted:
        warn(f"Action {entry.number} was a redaction. No copy of its text exists, so it stays removed.")
