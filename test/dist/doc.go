// Package dist tests what users get from the last commit: the files of make
// dist, and go install. Run it with make test-dist.
package dist
