"""A dream: the lease, the phases, the plan, its guards, the log and undo."""
