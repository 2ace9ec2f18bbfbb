// Package board tests deployment and the service on an emulated arm64 Debian,
// with real systemd, sshd, V4L2 and GPIO. Run it with make test-board.
package board
