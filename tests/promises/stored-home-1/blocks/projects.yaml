name: projects
sort_order: 0
text: '- Deploys go out on Tuesdays.

  '
