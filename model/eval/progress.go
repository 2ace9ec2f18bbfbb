package eval

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// Progress returns a function to call, from any goroutine, after each of total
// steps. It writes a line every few seconds, so a quick job stays silent.
func Progress(out io.Writer, job string, total int) func() {
	const interval = 5 * time.Second
	var lock sync.Mutex
	done, last := 0, time.Now()
	return func() {
		lock.Lock()
		defer lock.Unlock()
		done++
		if time.Since(last) >= interval {
			last = time.Now()
			fmt.Fprintf(out, "%s: %d of %d\n", job, done, total)
		}
	}
}
