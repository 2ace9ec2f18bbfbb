// Package plan is what the host and the guest's init agree on.
package plan

// Path is where the guest finds its Plan, as JSON.
const Path = "/plan.json"

// On the console, a command's output stands between Begin and End, and a line
// with its exit code follows.
const (
	Begin = "--- guest command begins\n"
	End   = "--- guest command exits "
)

// Plan is what init does.
type Plan struct {
	Modules  []Module
	Commands [][]string
}

// Module is a driver to load.
type Module struct {
	Path, Parameters string
}
