package mqtt

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	paho "github.com/eclipse/paho.mqtt.golang"
)

const maxCommand = 64 // bytes

// commandText refuses what no command can be. Errors never repeat the payload.
func commandText(message paho.Message) (string, error) {
	switch {
	case message.Retained():
		return "", errors.New("it is retained, and would be replayed at every connection: clear it, and send commands without retain")
	case len(message.Payload()) > maxCommand:
		return "", fmt.Errorf("it is over %d bytes", maxCommand)
	}
	return strings.TrimSpace(strings.TrimPrefix(string(message.Payload()), "\uFEFF")), nil
}

func parseEnabled(text string) (bool, error) {
	switch strings.ToUpper(text) {
	case on, "TRUE", "1":
		return true, nil
	case off, "FALSE", "0":
		return false, nil
	}
	return false, errors.New("it must be ON or OFF")
}

func parseThreshold(text string) (float64, error) {
	threshold, err := strconv.ParseFloat(text, 64)
	if err != nil || !(threshold >= 0 && threshold <= 1) {
		return 0, errors.New("it must be a number from 0 to 1")
	}
	return max(threshold, 0), nil // not -0
}

// deliver passes a command on in place of an unread one, or says why it is refused.
func deliver[T bool | float64](message paho.Message, parse func(string) (T, error), to chan T) error {
	if len(message.Payload()) == 0 {
		return nil // somebody cleared a retained command
	}
	text, err := commandText(message)
	if err != nil {
		return err
	}
	value, err := parse(text)
	if err == nil {
		replace(to, value)
	}
	return err
}
