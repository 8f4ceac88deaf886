name: people
sort_order: 0
text: '- Sam owns the shop.

  - Kim does the books.

  '
