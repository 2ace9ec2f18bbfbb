package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"snowface/internal/imagefile"
)

const standardInput = "-"

// still is one image for detect to look at, or the reason why an argument
// gave none.
type still struct {
	path string // as given, or under a folder as given
	name string // the part of the path that its copy keeps
	copy string // where the copy with boxes goes; empty for none
	err  error
}

// blame names the still in an error.
func (s still) blame(err error) error {
	switch s.path {
	case "":
		return err
	case standardInput:
		return imagefile.NameError("standard input", err)
	}
	return imagefile.NameError(s.path, err)
}

// listStills gives at least one still for each argument.
func listStills(arguments []string, outFolder string) []still {
	var stills []still
	for _, argument := range arguments {
		if argument == standardInput {
			stills = append(stills, still{path: argument, name: "stdin"})
		} else if info, err := os.Stat(argument); err == nil && info.IsDir() {
			stills = append(stills, listFolder(argument, outFolder)...)
		} else {
			stills = append(stills, still{path: argument, name: filepath.Base(argument), err: err})
		}
	}
	return stills
}

// listFolder leaves out the copies of an earlier run, if they went to a subfolder.
func listFolder(folder, outFolder string) []still {
	paths, unreadable := imagefile.ListTree(folder)
	var stills []still
	for _, path := range paths {
		stills = append(stills, still{path: path, name: strings.TrimPrefix(path[len(folder):], "/")})
	}
	if outFolder != "" {
		if inside, err := filepath.Rel(resolvePath(folder), resolvePath(outFolder)); err == nil {
			stills = slices.DeleteFunc(stills, func(s still) bool { return strings.HasPrefix(s.name, inside+"/") })
		}
	}
	for _, err := range unreadable {
		stills = append(stills, still{err: err})
	}
	if len(stills) == 0 {
		return []still{{path: folder, err: errors.New("no images in this folder")}}
	}
	return stills
}

// resolvePath gives one spelling for all the paths to a file that exists.
func resolvePath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
