name: people
sort_order: 20
text: |
  - The owner prefers one summary a day to a stream of updates.
  - The flour supplier takes orders by email only.
