name: persona
sort_order: 0
text: 'I run the shop''s systems.

  '
