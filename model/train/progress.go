package train

// Progress is told when a task of so many steps begins. It returns the
// function to call, from any goroutine, after each step. It may be nil.
type Progress func(task string, steps int) (step func())

func (p Progress) start(task string, steps int) func() {
	if p == nil {
		return func() {}
	}
	return p(task, steps)
}
