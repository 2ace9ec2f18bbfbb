# A chime, a lamp and a health LED, with no network: see docs/jobs/gpio-alert.md.
version: 1

pins:
  # A chime on a relay: one pulse when somebody arrives.
  - pin: 17
    follow: arrival
    active_low: true
    pulse: 1s
    cooldown: 30s

  # A lamp on a relay: on while presence is held.
  - pin: 27
    follow: presence
    active_low: true
    longest_on: 30m
    shortest_off: 5s

  # An LED: a heartbeat, or a fault blink when the camera cannot see.
  - pin: 22
    follow: health

presence:
  hold: 30s

log:
  # Visits stay out of the journal, which spares the SD card.
  level: warn
