// Package param proposes new values for named constants, and writes them into
// source and configuration files without disturbing anything else.
package param

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pawl/internal/config"
)

const maxFileSize = 8 << 20

// A definition is a place where a file gives a name a value.
type definition struct {
	name    string // with the tables, objects or function around it, joined by dots
	offset  int    // of the value
	literal string // the value as written; "" if it is not a literal
	minor   bool   // a field or a later assignment, which counts only if nothing declares the name
	spell   speller
}

// Set returns source with the literal of the named constant changed to value.
// The file's name tells its language. Nothing changes if the constant already
// has that value.
func Set(file string, source []byte, name, value string) ([]byte, error) {
	if len(source) > maxFileSize {
		return nil, fmt.Errorf("%s: larger than the limit of 8 MiB for a parameter's file", file)
	}
	text := strings.TrimPrefix(string(source), "\ufeff")
	all, err := finderFor(file, text)(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	d, err := choose(all, name, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	literal, err := d.spell(d.literal, value)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: cannot set %s to %q: %w", file, d.line(text), name, value, err)
	}
	start := len(source) - len(text) + d.offset
	return slices.Concat(source[:start], []byte(literal), source[start+len(d.literal):]), nil
}

// choose finds the one definition that name means.
func choose(all []definition, name, text string) (definition, error) {
	matches := filter(all, func(d definition) bool { return d.name == name || strings.HasSuffix(d.name, "."+name) })
	if len(matches) == 0 {
		return definition{}, undefined(all, name)
	}
	matches = prefer(matches, func(d definition) bool { return !d.minor })
	matches = prefer(matches, func(d definition) bool { return d.name == name })
	matches = prefer(matches, func(d definition) bool { return d.literal != "" })
	switch {
	case matches[0].literal == "":
		return definition{}, fmt.Errorf("%s on line %d is not a plain number, string or boolean; write it as one", name, matches[0].line(text))
	case len(matches) > 1:
		var places []string
		for _, d := range matches[:min(len(matches), 10)] {
			places = append(places, fmt.Sprintf("%s on line %d", d.name, d.line(text)))
		}
		return definition{}, fmt.Errorf("%s is defined %d times (%s); give its full name, or rename one", name, len(matches), strings.Join(places, ", "))
	}
	return matches[0], nil
}

func undefined(all []definition, name string) error {
	var names []string
	for _, d := range all {
		if d.literal != "" {
			names = append(names, d.name)
		}
	}
	if nearest, _ := config.Nearest(name, names); nearest != "" {
		return fmt.Errorf("%s is not defined here; the nearest is %s", name, nearest)
	}
	return fmt.Errorf("%s is not defined here", name)
}

func filter(all []definition, keep func(definition) bool) []definition {
	return slices.DeleteFunc(slices.Clone(all), func(d definition) bool { return !keep(d) })
}

// prefer filters, unless that would leave nothing.
func prefer(all []definition, keep func(definition) bool) []definition {
	if kept := filter(all, keep); len(kept) > 0 {
		return kept
	}
	return all
}

func (d definition) line(text string) int { return 1 + strings.Count(text[:d.offset], "\n") }

// qualify puts a name in its scope. Only the end of a long scope is kept, so
// that deep nesting cannot cost quadratic memory.
func qualify(scope, name string) string {
	const longestScope = 256
	if scope == "" || name == "" {
		return cmp.Or(name, scope)
	}
	return scope[max(0, len(scope)-longestScope):] + "." + name
}
