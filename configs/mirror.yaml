# Wake a mirror or kiosk. `snowface watch` switches the screen: see docs/jobs/mirror.md.
version: 1

detector:
  # Ignore passers-by. The page shows each face's size: stand at the furthest
  # spot that should wake the screen, and take a little less.
  min_face: 60

presence:
  # The screen stays on this long after the last face.
  hold: 2m
  # A portrait in view stops counting after this long.
  static_after: 5m
