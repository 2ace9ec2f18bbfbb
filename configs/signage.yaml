# Count looks at a sign, and how long they last: see docs/jobs/signage.md.
version: 1

id: window-display

presence:
  # A viewer may look away for this long and still be one visit.
  glance: 5s

# Both are examples. Draw your own on the page.
zones:
  - {name: front, x: 0.25, y: 0, w: 0.5, h: 1}
masks:
  # A screen in view, whose advert shows faces.
  - {x: 0.8, y: 0, w: 0.2, h: 0.4}

mqtt:
  # Set this to collect every visit. Totals are kept without it.
  broker: ""
  faces_per_second: 0
