# Presence in Home Assistant, which finds the device by itself: see docs/jobs/home-assistant.md.
version: 1

# Names the device and its entities. Give each device its own.
id: hall

mqtt:
  broker: mqtt://homeassistant.local
  # The password goes in /etc/credstore/mqtt-password.
  username: snowface
  # Home Assistant does not use the positions of faces.
  faces_per_second: 0

presence:
  # People in a room look away from the camera for a while.
  hold: 30s
