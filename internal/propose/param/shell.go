package param

import (
	"regexp"
	"strings"
)

const shellString = `'[^']*'|"(?s:[^"\\]|\\.)*"`

var (
	// shellNext finds the next thing that matters: a comment, an escape, a
	// string, a here-document's marker (group 1), or an assignment's name (group 2).
	shellNext = regexp.MustCompile(`\s#.*|\\(?s:.)|` + shellString + `|<<<|<<-?[ \t]*['"\\]?([A-Za-z_]\w*)['"]?|` +
		`(?:[\n;&{]|\b(?:then|else|do)[ \t])[ \t]*(?:(?:export|readonly|local|declare|typeset)(?:[ \t]+-\w+)*[ \t]+)?([A-Za-z_]\w*)=`)
	shellLiteral = regexp.MustCompile(`^('[^']*'|"(?:[^"\\$` + "`" + `]|\\.)*"|[^\s;&|()<>'"\\$` + "`" + `]+)(?:[\s;&|)]|$)`)
	shellDefault = regexp.MustCompile(`^"?\$\{\w+:?[-=]([\w.+/-]+)\}"?(?:[\s;&|)]|$)`)
)

// findShell lists assignments, taking the default of N=${N:-4} as its literal.
func findShell(text string) ([]definition, error) {
	text = "\n" + text // so that the first line starts as the others do
	var all []definition
	for offset := 0; ; {
		m := shellNext.FindStringSubmatchIndex(text[offset:])
		if m == nil {
			return all, nil
		}
		rest := text[offset:]
		offset += m[1]
		switch {
		case m[2] >= 0:
			offset += hereDocumentLength(text[offset:], rest[m[2]:m[3]])
		case m[4] >= 0:
			d := definition{name: rest[m[4]:m[5]], offset: offset - 1}
			if v := shellLiteral.FindStringSubmatch(text[offset:]); v != nil {
				d.literal, d.spell = v[1], spellShell
			} else if v := shellDefault.FindStringSubmatchIndex(text[offset:]); v != nil {
				d.offset, d.literal, d.spell = d.offset+v[2], text[offset+v[2]:offset+v[3]], spellPlain
			}
			all = append(all, d)
		}
	}
}

func hereDocumentLength(text, marker string) int {
	length := 0
	for line := range strings.Lines(text) {
		if length += len(line); strings.TrimSpace(line) == marker {
			return length - 1 // up to the line's end
		}
	}
	return 0 // it was a shift, as in $((1 << bits))
}

// Each of these matches a name (group 1) and its value (group 2), or something to pass over.
var (
	makeLine = regexp.MustCompile(`(?m)^define (?s:.*?)^endef|^(?:[\t#]|.*\\\r?\n)(?:.*\\\r?\n)*.*|` +
		`^ *(?:(?:export|override) +)*([\w.-]+)[ \t]*(?:\?|:{0,3})=[ \t]*((?:\\#|[^#\r\n])*?)[ \t]*(?:#.*)?\r?$`)
	envLine      = regexp.MustCompile(`(?m)^[ \t]*(?:export +)?([\w.-]+)[ \t]*=[ \t]*(` + shellString + `|.*?)(?:[ \t]+#.*)?[ \t]*\r?$`)
	settingsLine = regexp.MustCompile(`(?m)^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(` + doubleQuoted + `|.*?)(?:[ \t]+[#;].*)?[ \t]*\r?$`)

	findMake     = lineFinder(makeLine, spellPlain)
	findEnv      = lineFinder(envLine, spellShell)
	findSettings = lineFinder(settingsLine, spellPlain)
)

func lineFinder(line *regexp.Regexp, spell speller) finder {
	return func(text string) ([]definition, error) {
		var all []definition
		for _, m := range line.FindAllStringSubmatchIndex(text, -1) {
			if m[2] < 0 {
				continue
			}
			d := definition{name: text[m[2]:m[3]], offset: m[4], spell: spell}
			if value := text[m[4]:m[5]]; strings.HasPrefix(value, "'") || !strings.Contains(strings.ReplaceAll(value, `\$`, ""), "$") {
				d.literal = value
			}
			all = append(all, d)
		}
		return all, nil
	}
}
