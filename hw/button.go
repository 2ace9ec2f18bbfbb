package hw

import "time"

const (
	// debounce is how long a contact must stay put to count.
	debounce = 30 * time.Millisecond
	// buttonPoll bounds a wait for an edge, in case one or an interrupt is missed.
	buttonPoll = time.Second
)

type button struct {
	claim
	wire          Wire
	input         Input // nil until claimed
	stop, stopped chan struct{}
}

// watch claims the line and starts reporting presses.
func (b *button) watch(driver Driver, presses chan<- struct{}) error {
	input, err := driver.Input(b.wire)
	if err != nil {
		return err
	}
	b.input, b.stop, b.stopped = input, make(chan struct{}), make(chan struct{})
	go b.run(presses)
	return nil
}

func (b *button) run(presses chan<- struct{}) {
	defer close(b.stopped)
	down := true // a button that is held or stuck at start is not a press
	for {
		level := b.input.Active()
		if level != down {
			time.Sleep(debounce)
			if b.input.Active() == level {
				if down = level; down {
					signal(presses)
				}
			}
			continue
		}
		select {
		case <-b.stop:
			return
		default:
			b.input.Wait(buttonPoll)
		}
	}
}

func (b *button) release() {
	if b.input == nil {
		return
	}
	close(b.stop)
	b.input.Interrupt()
	<-b.stopped
	b.input.Close()
	b.input = nil
}
