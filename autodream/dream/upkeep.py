"""What a host needs of its memory after any edit."""

from collections.abc import Iterator, Sequence

from autodream.dream.edits import Edit, bodies_after, by_block
from autodream.dream.plan import Problem
from autodream.hosts.base import Host
from autodream.memory.block import Memory


def keep_loadable(host: Host, memory: Memory, edits: Sequence[Edit]) -> Iterator[Problem]:
    """Refuse a plan that grows a block past what the host loads: its end would silently be cut."""
    bodies = bodies_after(memory, edits)
    for block, changes in by_block(edits).values():
        if block.limit and len(bodies[block.id]) > max(block.limit, len(block.body)):
            yield max((edit for _, edit in changes), key=lambda edit: len(edit.added)).problem(
                "limit",
                f"{block.id} would pass the {block.limit:,} characters that {host.name} loads. "
                "Make room in the same plan, or use another block.",
            )
