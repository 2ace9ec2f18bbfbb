package imagefile

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var extensions = []string{".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp", ".webp", ".pgm"}

// HasExtension reports whether a name ends as an image's does, in any letter case.
func HasExtension(name string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// List returns the paths of the images directly in a folder, in the order
// that people number them: 2.jpg before 10.jpg. It leaves out hidden files.
func List(folder string) ([]string, error) {
	paths, failures := list(folder, false)
	return paths, errors.Join(failures...)
}

// ListTree is [List] with subfolders, but not links to folders. It goes on
// past those that it cannot read, and returns an error for each.
func ListTree(folder string) (paths []string, failures []error) { return list(folder, true) }

func list(folder string, descend bool) (paths []string, failures []error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, []error{NameError(folder, err)}
	}
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return compareNumbered(a.Name(), b.Name()) })
	prefix := strings.TrimSuffix(folder, "/") + "/" // as given: Join would rewrite it
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."):
		case entry.IsDir() && descend:
			inner, errs := list(prefix+name, descend)
			paths, failures = append(paths, inner...), append(failures, errs...)
		case entry.Type()&^os.ModeSymlink == 0 && HasExtension(name):
			paths = append(paths, prefix+name)
		}
	}
	return paths, failures
}

// compareNumbered orders text by bytes, but runs of digits by their value.
func compareNumbered(a, b string) int {
	for a != "" && b != "" {
		numberA, restA := cutNumber(a)
		numberB, restB := cutNumber(b)
		order := cmp.Or(cmp.Compare(len(numberA), len(numberB)), cmp.Compare(numberA, numberB))
		if restA == a || restB == b {
			order, restA, restB = cmp.Compare(a[0], b[0]), a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(a, b)
}

// cutNumber splits off the leading digits, and drops their leading zeros.
func cutNumber(text string) (number, rest string) {
	end := 0
	for end < len(text) && '0' <= text[end] && text[end] <= '9' {
		end++
	}
	return strings.TrimLeft(text[:end], "0"), text[end:]
}
