# The Debian package. scripts/package.sh sets the variables and prepares the STAGE folder.
name: snowface
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: video
priority: optional
maintainer: The Snowface authors
license: MIT
description: |-
  face detector daemon for GPIO and MQTT
  Snowface watches a camera for faces and reports presence on GPIO pins, over
  MQTT and to Home Assistant. It finds faces that are turned to the camera, and
  is no occupancy or safety sensor.
depends:
  - systemd (>= 252)
recommends:
  - ca-certificates
  - ffmpeg
  - rpicam-apps

scripts:
  postinstall: packaging/debian/postinst
  preremove: packaging/debian/prerm
  postremove: packaging/debian/postrm

contents:
  - src: ${STAGE}/root
    dst: /
    type: tree
    expand: true
  - src: ${STAGE}/snowface.yaml
    dst: /etc/snowface/snowface.yaml
    type: config
    expand: true
