package mqtt

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// Check logs in, and sends a message to itself under the device's topics. It has
// its own client id and retains nothing, so a running daemon is not disturbed.
func Check(ctx context.Context, config Config) error {
	return check(ctx, config, defaultTiming.answer/2)
}

func check(ctx context.Context, config Config, patience time.Duration) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	link, err := dial(ctx, config, patience, "-check-"+rand.Text()[:6], "")
	if err != nil {
		return err
	}
	defer link.leave()
	topic, echo := topicsOf(config).own("check"), make(chan struct{}, 1)
	refused, err := link.subscribe(func(paho.Message) { replace(echo, struct{}{}) }, topic)
	if refused != "" {
		return errRefused("subscribe to", refused)
	}
	if err == nil {
		_, err = link.publish(topic, 1, false, "check")
	}
	if err != nil {
		return err
	}
	// MQTT 3.1.1 acknowledges a forbidden message too, so only its return is proof.
	select {
	case <-echo:
		return nil
	case <-time.After(patience):
		return errRefused("publish and read under", topicsOf(config).own("#"))
	case <-link.alive.Done():
		return fmt.Errorf("after the login: %w", context.Cause(link.alive))
	}
}
