package mqtt

import (
	"slices"
	"time"

	"snowface/daemon/presence"
)

// maxQueuedEvents bounds what an outage costs in memory, at about 200 kB.
const maxQueuedEvents = 1000

type queuedEvent struct {
	presence.Event
	number int64
	raised time.Time
}

// eventQueue keeps events until the broker has acknowledged them.
type eventQueue struct {
	queue           []queuedEvent // numbered consecutively
	added           int64
	dropped, logged int64
}

// add drops the oldest event to make room.
func (q *eventQueue) add(event presence.Event, now time.Time) {
	if len(q.queue) == maxQueuedEvents {
		q.queue = q.queue[1:]
		q.dropped++
	}
	q.added++
	q.queue = append(q.queue, queuedEvent{event, q.added, now})
}

// index is the position of the first event after the given number.
func (q *eventQueue) index(number int64) int {
	return len(q.queue) - int(min(q.added-number, int64(len(q.queue))))
}

// after copies up to limit events that follow the given number.
func (q *eventQueue) after(number int64, limit int) []queuedEvent {
	rest := q.queue[q.index(number):]
	return slices.Clone(rest[:min(len(rest), limit)])
}

// acknowledge forgets the events up to the given number.
func (q *eventQueue) acknowledge(number int64) { q.queue = q.queue[q.index(number):] }

// unlogged returns how many events were dropped since it was last asked.
func (q *eventQueue) unlogged() int64 {
	count := q.dropped - q.logged
	q.logged = q.dropped
	return count
}
