package config

import (
	"fmt"
	"math"
	"strings"

	"github.com/agnivade/levenshtein"
)

// An Error is a fault in the configuration. Several are joined by errors.Join.
type Error struct {
	File    string
	Line    int // from 1; 0 when the fault has no one place
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Message)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Nearest returns the first of the known names that is spelled most like name,
// and how many edits away it is, whatever the case.
func Nearest(name string, known []string) (nearest string, edits int) {
	edits = math.MaxInt
	name = strings.ToLower(name)
	for _, k := range known {
		if d := levenshtein.ComputeDistance(name, strings.ToLower(k)); d < edits {
			nearest, edits = k, d
		}
	}
	return nearest, edits
}
