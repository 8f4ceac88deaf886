- id: autodream
  name: autodream
  description: Fail if AGENTS.md or CLAUDE.md names a path, symbol or command that is gone or has moved.
  entry: autodream scan --model= --github= --disable=coverage_gap,rejected_alternative,memory_gap
  args: ["--fail-on=stale_reference,relocated_reference"]
  language: python
  # Notes go stale when code changes, so every commit is checked.
  always_run: true
  pass_filenames: false
