package param

import (
	"regexp"
	"slices"
	"strings"
)

// A bracket is one that is open, and the name of what it holds.
type bracket struct{ symbol, scope string }

// A walk goes through the lexemes of a file, keeping track of its brackets.
type walk struct {
	syntax
	text    string
	lexemes []lexeme
	open    []bracket
}

// find lists declarations, assignments, #defines and the keys of objects.
// Arguments, comparisons and loop headers define nothing.
func (s syntax) find(text string) ([]definition, error) {
	w := walk{syntax: s, text: text, lexemes: s.lex(text), open: []bracket{{}}}
	var all []definition
	for i, l := range w.lexemes {
		switch {
		case l.kind == wordKind || l.kind == stringKind:
			if d, ok := w.definitionAt(i); ok {
				all = append(all, d)
			}
		case w.is(i, "(", "[", "{"):
			owner := ""
			if w.is(i-1, ":", "=") {
				owner = unquoted(w.at(i - 2).text)
			}
			w.open = append(w.open, bracket{l.text, qualify(w.inner().scope, owner)})
		case w.is(i, ")", "]", "}") && len(w.open) > 1:
			w.open = w.open[:len(w.open)-1]
		}
	}
	return all, nil
}

func (w *walk) at(i int) lexeme {
	if i < 0 || i >= len(w.lexemes) {
		return w.lexemes[len(w.lexemes)-1]
	}
	return w.lexemes[i]
}

func (w *walk) is(i int, texts ...string) bool { return slices.Contains(texts, w.at(i).text) }

func (w *walk) inner() bracket { return w.open[len(w.open)-1] }

func unquoted(text string) string { return strings.Trim(text, `"'`) }

// definitionAt reports whether lexeme i is a name that is being given a value.
func (w *walk) definitionAt(i int) (definition, bool) {
	d := definition{name: qualify(w.inner().scope, unquoted(w.at(i).text)), offset: w.at(i).offset, spell: typed(w.raw)}
	value, listed := i+2, w.declares
	switch {
	case w.is(i-2, "#") && w.is(i-1, "define"):
		if value = i + 1; w.at(value).fresh {
			return d, true
		}
	case w.inner().symbol == "{" && w.is(i-1, "{", ",") && w.is(i+1, ":"):
		d.minor, listed = true, true
	case w.at(i).kind != wordKind || w.inner().symbol == "(" || w.inner().symbol == "[":
		return d, false
	case w.isDeclared(i):
		if value = w.afterType(i+1) + 1; !w.is(value-1, "=") {
			return d, false
		}
	case w.is(i+1, "=") && (w.declares || w.is(i-1, ".")):
		d.minor = true
	default:
		return d, false
	}
	if start, end, ok := w.literalAt(value, listed); ok {
		d.offset, d.literal = start, w.text[start:end]
	}
	return d, true
}

func (w *walk) isDeclared(i int) bool {
	if w.declares {
		return w.at(i-1).kind == wordKind && !w.at(i).fresh && !w.is(i-1, "else", "do", "return", "case")
	}
	return w.at(i).fresh || w.is(i-1, ";", "{")
}

// afterType skips what may stand between a declared name and its "=".
func (w *walk) afterType(i int) int {
	const longestType = 40
	if !w.is(i, ":", "[") || !w.declares && w.is(i, "[") {
		return i
	}
	depth := 0
	for end := i + longestType; i < end && !w.at(i).fresh && !w.is(i, "=", ";", "{") && (depth > 0 || !w.is(i, ",")); i++ {
		if w.is(i, "[", "<") {
			depth++
		} else if w.is(i, "]", ">") {
			depth--
		}
	}
	return i
}

// literalAt finds a literal that is the whole value that starts at lexeme i.
// Listed says that a comma ends the value, rather than making a tuple of it.
func (w *walk) literalAt(i int, listed bool) (start, end int, ok bool) {
	wrapped := w.is(i, "(")
	if wrapped {
		i++
	}
	start = w.at(i).offset
	if w.is(i, "-", "+") && w.at(i+1).kind == numberKind {
		i++
	}
	l, next := w.at(i), i+1
	if wrapped {
		if !w.is(next, ")") {
			return 0, 0, false
		}
		next++
	}
	continued := w.declares && w.is(next, "+", "-", "*", "/", "%", "|", "&", "<", ">", "?", ".")
	ended := w.is(next, ";", "}", "as") || listed && w.is(next, ",") || w.at(next).fresh && !continued
	return start, l.offset + len(l.text), ended && w.isLiteral(l)
}

// computedString matches f-strings and templates with something to fill in.
var computedString = regexp.MustCompile("^(?i:r?[ft]r?)['\"]|^`(?s:.*)\\$\\{")

func (w *walk) isLiteral(l lexeme) bool {
	if l.kind == stringKind {
		isCharacter := w.chars && strings.HasSuffix(l.text, "'")
		return !isCharacter && !computedString.MatchString(l.text)
	}
	return l.kind == numberKind || isBoolean(l.text)
}
