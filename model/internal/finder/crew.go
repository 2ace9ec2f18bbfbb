package finder

import (
	"runtime"
	"sync/atomic"
)

// crew shares numbered jobs between the caller and some goroutines, without
// allocating. Waking a thread takes as long as a job, so once woken they poll
// for the frame's further jobs until told to rest.
type crew struct {
	wake       []chan struct{}
	awake      atomic.Bool
	unclaimed  atomic.Int32
	unfinished atomic.Int32
	jobs       int
	work       func(member, job int)
}

func newCrew(members int) *crew {
	c := &crew{wake: make([]chan struct{}, members-1)}
	for i := range c.wake {
		c.wake[i] = make(chan struct{}, 1)
		go func(wake <-chan struct{}) {
			for range wake {
				for ; c.awake.Load(); runtime.Gosched() {
					c.drain(i + 1)
				}
			}
		}(c.wake[i])
	}
	return c
}

// run returns when all the jobs are done. Call rest after the last run.
func (c *crew) run(jobs int, work func(member, job int)) {
	c.jobs, c.work = jobs, work
	c.unfinished.Store(int32(jobs))
	c.unclaimed.Store(int32(jobs))
	if jobs > 1 && !c.awake.Swap(true) {
		for _, wake := range c.wake {
			select {
			case wake <- struct{}{}:
			default:
			}
		}
	}
	for c.drain(0); c.unfinished.Load() > 0; {
		runtime.Gosched()
	}
}

func (c *crew) drain(member int) {
	for left := c.unclaimed.Load(); left > 0; left = c.unclaimed.Load() {
		if c.unclaimed.CompareAndSwap(left, left-1) {
			c.work(member, c.jobs-int(left))
			c.unfinished.Add(-1)
		}
	}
}

func (c *crew) rest() { c.awake.Store(false) }

// close leaves the caller to do all jobs from now on.
func (c *crew) close() {
	for _, wake := range c.wake {
		close(wake)
	}
	c.wake = nil
}
