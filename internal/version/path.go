package version

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
)

// ErrBadPath marks an edit that no version can hold.
var ErrBadPath = errors.New("bad path")

// The longest name and path, in bytes, that Linux can check out.
const (
	maxName = 255
	maxPath = 4095
)

func badPath(path, why string) error { return fmt.Errorf("%w %.200q: %s", ErrBadPath, path, why) }

// checkPath accepts the paths that are safe to create inside a work tree.
func checkPath(p string) error {
	if len(p) > maxPath {
		return badPath(p, "it is too long")
	}
	for name := range strings.SplitSeq(p, "/") {
		switch {
		case name == "" || name == "." || name == "..":
			return badPath(p, `it must lead down from the repository root, with no empty, "." or ".." part`)
		case len(name) > maxName:
			return badPath(p, "a part of it is too long")
		case strings.ContainsRune(name, 0):
			return badPath(p, "it holds a NUL byte")
		case canMean(name, ".git", "git~1"):
			return badPath(p, ".git is git's own")
		}
	}
	return nil
}

func checkLink(p string, target []byte) error {
	if len(target) == 0 || len(target) > maxPath || slices.Contains(target, 0) {
		return badPath(p, "its content cannot be the target of a symbolic link")
	}
	if canMean(path.Base(p), ".gitmodules", "gitmod~1") {
		return badPath(p, "git refuses a symbolic link of this name")
	}
	return nil
}

// canMean reports whether some file system takes name for one of the reserved
// names. HFS+ skips invisible characters. NTFS splits at backslashes, and skips
// trailing dots and spaces and all that follows a colon.
func canMean(name string, reserved ...string) bool {
	name = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	for part := range strings.SplitSeq(name, `\`) {
		part, _, _ = strings.Cut(part, ":")
		if slices.Contains(reserved, strings.TrimRight(part, ". ")) {
			return true
		}
	}
	return false
}
