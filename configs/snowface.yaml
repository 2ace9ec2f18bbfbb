# Snowface's settings. Each is shown at its default, behind a "#": remove that
# one character to change it. Then:
#
#   snowface check-config /etc/snowface/snowface.yaml
#   sudo systemctl reload snowface
#
# Times are written 500ms, 10s, 5m or 1h30m. A bare number is seconds.

version: 1

# Names the device in MQTT topics and events: letters, digits, _ and -.
# Empty: made from the board's serial number and this file's path.
#id: ""

camera:
  # auto, /dev/video0, rpicam:, an http:// or rtsp:// URL, a video file or a
  # folder of images.
  #source: auto
  # Holds the password for the user named in the URL.
  #password_file: ""
  # The size to ask a USB or Pi camera for.
  #width: 640
  #height: 480
  # The most frames a second.
  #fps: 15
  # Degrees clockwise that make the picture upright: 0, 90, 180 or 270.
  #rotation: 0
  #mirror: false
  # A Pi camera's sensor mode, such as 1640:1232. Empty: the full view.
  #mode: ""
  # Play a file or folder again when it ends. Otherwise the daemon exits.
  #loop: false

detector:
  # A model file. Empty: the built-in model.
  #model: ""
  # thorough finds more turned and tilted faces, and takes longer.
  #preset: fast
  # From 0 to 1. Lower finds more faces and more false ones.
  #threshold: 0.5
  # Face widths in pixels. Raise min_face to ignore passers-by; lower it to
  # see further. A max_face of 0 is no limit.
  #min_face: 40
  #max_face: 0
  #threads: 1
  # Between full scans, only what changed and known faces are scanned.
  # At most 1s; 0 scans every frame in full.
  #full_scan_every: 1s

presence:
  # Presence stays on this long after the last face was seen.
  #hold: 10s
  # A visit survives a look away of this length.
  #glance: 3s
  # A face that has not moved for this long is a portrait, and stops
  # counting. 0 turns this off.
  #static_after: 5m

# Zones have a presence and a count of their own. Faces in masks are ignored.
# Both are rectangles in fractions of the picture, from its top left, and hold
# a face when they hold its centre. The page can draw them. For example:
#
# zones:
#   - {name: desk, x: 0, y: 0.2, w: 0.5, h: 0.8}
# masks:
#   - {x: 0.7, y: 0.1, w: 0.25, h: 0.3}
#zones: []
#masks: []

mqtt:
  # host, host:1883, mqtt://host or, with TLS, mqtts://host. Empty: no MQTT.
  #broker: ""
  #username: ""
  # Give one of these, or neither to use the systemd credential mqtt-password.
  #password: ""
  #password_file: ""
  # PEM files: a private certificate authority, and this device's certificate.
  #ca_file: ""
  #cert_file: ""
  #key_file: ""
  # Appear in Home Assistant.
  #discovery: true
  #discovery_prefix: homeassistant
  # The most messages a second on the faces topic. 0 sends none.
  #faces_per_second: 5
  # Send a picture at each arrival.
  #snapshot: false

# GPIO outputs. An entry needs only its pin; the rest are the defaults:
#
# pins:
#   - pin: 17            # 17, GPIO17 or BCM17
#     chip: ""           # empty: the Pi's header; simulated: no hardware
#     follow: presence   # presence, count, arrival or health
#     zone: ""           # follow this zone, not the whole picture
#     min_count: 1       # count: active from this many people
#     active_low: false  # true for most relay boards
#     pulse: 500ms       # arrival: the length of a pulse
#     cooldown: 5s       # arrival: the pause after one
#     longest_on: 0s     # switch off after this long; 0 is no limit
#     shortest_off: 0s   # the least rest between two activations
#pins: []

# A push button that shuts and opens the camera. Only the button can undo it.
button:
  #pin: ""
  #chip: ""
  # true: wired between the pin and ground.
  #active_low: true

web:
  # The page, /healthz, /metrics and the event stream. "" turns them off.
  # Any address but loopback, such as 0.0.0.0:8780, needs a password.
  #listen: 127.0.0.1:8780
  # Give one of these, or neither to use the systemd credential web-password.
  #password: ""
  #password_file: ""

log:
  # debug, info, warn or error.
  #level: info
  # text or json.
  #format: text
