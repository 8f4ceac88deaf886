name: ops-notes
sort_order: 30
text: |
  ## Backups
  - The nightly backup is written to the storage box by `backup.sh`, and is kept for 30 days.
  - A restore was last rehearsed on 2026-02-10, and took 12 minutes.

  ## Printer
  - The label printer needs a power cycle after a paper jam.
