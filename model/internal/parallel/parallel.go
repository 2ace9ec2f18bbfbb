// Package parallel spreads numbered jobs over every core.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers is the number of goroutines that [Each] uses.
func Workers() int { return runtime.GOMAXPROCS(0) }

// Each runs jobs 0 to count-1 and waits for them. The worker number, under
// [Workers], lets a job use scratch memory that no running job shares.
func Each(count int, job func(worker, index int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for worker := range min(Workers(), count) {
		group.Go(func() {
			for index := int(next.Add(1)) - 1; index < count; index = int(next.Add(1)) - 1 {
				job(worker, index)
			}
		})
	}
	group.Wait()
}
