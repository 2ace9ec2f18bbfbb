# Steer a pan-tilt head from `snowface watch --json`: see docs/jobs/pan-tilt.md.
version: 1

camera:
  fps: 30
  # Many heads hold the camera upside down, which needs 180.
  rotation: 0
  mirror: false

detector:
  # When the camera moves, the whole picture changes.
  full_scan_every: 0s

presence:
  # How long to wait for a hidden target before taking another.
  glance: 1s
  # Portraits are remembered by their place in the picture, which means
  # nothing on a moving camera.
  static_after: 0s
