name: projects
sort_order: 10
text: |
  ## Order service
  - Deploys go out on Fridays.
  - The staging database listens on port 5433.
  - TODO: move the receipts to the new printer template (PR #41).
  - src/ holds api.py, db.py, receipts.py and cli.py

  ## Backups
  - The nightly backup is written to the storage box by `backup.sh`, and is kept for 30 days.
  - A restore was last rehearsed on 2026-02-10, and took 12 minutes.
