package finder

import (
	"sync"
	"sync/atomic"
)

// crew shares numbered jobs between the caller and some waiting goroutines,
// without allocating.
type crew struct {
	wake []chan struct{}
	done sync.WaitGroup
	next atomic.Int32
	jobs int
	work func(member, job int)
}

func newCrew(members int) *crew {
	c := &crew{wake: make([]chan struct{}, members-1)}
	for i := range c.wake {
		c.wake[i] = make(chan struct{}, 1)
		go func(wake <-chan struct{}) {
			for range wake {
				c.drain(i + 1)
				c.done.Done()
			}
		}(c.wake[i])
	}
	return c
}

func (c *crew) run(jobs int, work func(member, job int)) {
	c.jobs, c.work = jobs, work
	c.next.Store(0)
	for _, wake := range c.wake[:min(len(c.wake), max(jobs-1, 0))] {
		c.done.Add(1)
		wake <- struct{}{}
	}
	c.drain(0)
	c.done.Wait()
}

func (c *crew) drain(member int) {
	for job := int(c.next.Add(1)) - 1; job < c.jobs; job = int(c.next.Add(1)) - 1 {
		c.work(member, job)
	}
}

// close leaves the caller to do all jobs from now on.
func (c *crew) close() {
	for _, wake := range c.wake {
		close(wake)
	}
	c.wake = nil
}
