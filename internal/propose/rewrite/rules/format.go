package rules

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

var formatRule = Rule{
	Name:  "format",
	Title: "Format with strconv and + instead of fmt",
	Why: "fmt parses its format and boxes its arguments on every call. " +
		"These arguments are plain strings, numbers and booleans with no formatting methods, so the text is the same.",
	Saves: 0.6,
	find:  together(each(plainSprint), each(plainFprint), each(plainJoin)),
}

func plainSprint(f *function, call *ast.CallExpr) (fix, bool) {
	if _, ok := f.callTo(call, "fmt.Sprintf", "fmt.Sprint"); !ok {
		return fix{}, false
	}
	pieces, ok := f.printed(call, call.Args)
	if !ok {
		return fix{}, false
	}
	return f.concatenate(call, call.Args, pieces)
}

// plainFprint handles buffers alone: other writers could tell Write from WriteString.
func plainFprint(f *function, stmt *ast.ExprStmt) (fix, bool) {
	call, ok := f.callTo(stmt.X, "fmt.Fprintf", "fmt.Fprint")
	if !ok || !f.isBuffer(call.Args[0]) {
		return fix{}, false
	}
	buffer := call.Args[0]
	if address, ok := buffer.(*ast.UnaryExpr); ok && address.Op == token.AND {
		buffer = address.X
	}
	pieces, ok := f.printed(call, call.Args[1:])
	if !ok || !isPath(buffer) || f.root(buffer) == nil && !every(call.Args, func(e ast.Expr) bool { return f.quiet(e) }) {
		return fix{}, false
	}
	return swap(call, "%s.WriteString(%s)", f.text(buffer), strings.Join(pieces, " + ")), true
}

// plainJoin turns strings.Join([]string{a, b}, ".") into a + "." + b.
func plainJoin(f *function, call *ast.CallExpr) (fix, bool) {
	if _, ok := f.callTo(call, "strings.Join"); !ok {
		return fix{}, false
	}
	list, isList := call.Args[0].(*ast.CompositeLit)
	if !isList || !f.isConstant(call.Args[1]) || has[*ast.KeyValueExpr](list) ||
		every(list.Elts, f.isConstant) || !f.anyOrder(list.Elts) {
		return fix{}, false
	}
	var pieces []string
	for i, e := range list.Elts {
		if i > 0 && !f.isEmptyString(call.Args[1]) {
			pieces = append(pieces, f.text(call.Args[1]))
		}
		pieces = append(pieces, f.text(e))
	}
	return f.concatenate(call, list.Elts, pieces)
}

// concatenate replaces a call with a sum of strings.
func (f *function) concatenate(call *ast.CallExpr, operands []ast.Expr, pieces []string) (fix, bool) {
	sum := strings.Join(pieces, " + ")
	if strings.ContainsAny(sum, "+*<") {
		sum = f.operand(call, sum, token.ADD.Precedence())
	}
	return swap(call, "%s", sum), !f.discarded(call) && f.anyTime(call, operands...)
}

// printed returns string expressions that add up to what a print function makes of args.
func (f *function) printed(call *ast.CallExpr, args []ast.Expr) ([]string, bool) {
	if call.Ellipsis.IsValid() || len(args) == 0 || !f.anyOrder(args) {
		return nil, false
	}
	format := "%v"
	if strings.HasSuffix(f.callee(call), "f") {
		var ok bool
		if format, ok = f.stringLiteral(args[0]); !ok {
			return nil, false
		}
		args = args[1:]
	}
	// A constant result would be untyped, and could change the type of what is around it.
	if every(args, f.isConstant) {
		return nil, false
	}
	texts, verbs := parseFormat(format)
	if len(verbs) != len(args) {
		return nil, false
	}
	var pieces []string
	for i, text := range texts {
		if text != "" {
			pieces = append(pieces, quote(text))
		}
		if i < len(verbs) {
			pieces = append(pieces, f.formatted(args[i], verbs[i]))
		}
	}
	return pieces, !slices.Contains(pieces, "")
}

// parseFormat returns a format's verbs, with their flags and without the %, and the texts around them.
func parseFormat(format string) (texts, verbs []string) {
	var text strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		text.WriteString(before)
		if !found {
			return append(texts, text.String()), verbs
		}
		end := min(len(rest)-len(strings.TrimLeft(rest, "+-# 0123456789.*[]"))+1, len(rest))
		if format = rest[end:]; rest[:end] == "%" {
			text.WriteByte('%')
			continue
		}
		texts, verbs = append(texts, text.String()), append(verbs, rest[:end])
		text.Reset()
	}
}

func quote(text string) string {
	if len(text) > 1 && strings.ContainsAny(text, `"\`) && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

// formatted returns a string expression for e under a verb, or "" if that takes fmt.
func (f *function) formatted(e ast.Expr, verb string) string {
	t := f.Info.TypeOf(e)
	if formatsItself(t, verb) {
		return ""
	}
	as := func(name string) string {
		if f.hasType(e, name) {
			return f.text(e)
		}
		return name + "(" + f.text(e) + ")"
	}
	base := map[string]int{"d": 10, "v": 10, "x": 16, "o": 8, "b": 2}[verb]
	switch {
	case isBasic(t, types.IsString) && (verb == "s" || verb == "v"):
		return as("string")
	case isBasic(t, types.IsString) && verb == "q":
		return "strconv.Quote(" + as("string") + ")"
	case isBasic(t, types.IsBoolean) && (verb == "t" || verb == "v") && f.hasType(e, "bool"):
		return "strconv.FormatBool(" + f.text(e) + ")"
	case verb == "c" && (f.hasType(e, "rune") || f.hasType(e, "byte")):
		return "string(" + as("rune") + ")"
	case base == 10 && f.hasType(e, "int"):
		return "strconv.Itoa(" + f.text(e) + ")"
	case base != 0 && isBasic(t, types.IsUnsigned) && !shifts(e):
		return fmt.Sprintf("strconv.FormatUint(%s, %d)", as("uint64"), base)
	case base != 0 && isBasic(t, types.IsInteger) && !shifts(e):
		return fmt.Sprintf("strconv.FormatInt(%s, %d)", as("int64"), base)
	case f.hasType(e, "float64"):
		return formattedFloat(f.text(e), verb)
	}
	return ""
}

// shifts reports whether e is like 1 << n, whose type would follow a conversion around it.
func shifts(e ast.Expr) bool {
	return contains(e, func(b *ast.BinaryExpr) bool { return b.Op == token.SHL || b.Op == token.SHR })
}

// formattedFloat handles %f and %.Nf.
func formattedFloat(code, verb string) string {
	if verb == "f" {
		verb = ".6f"
	}
	if len(verb) != len(".6f") || verb[0] != '.' || verb[1] < '0' || verb[1] > '9' || verb[2] != 'f' {
		return ""
	}
	return fmt.Sprintf("strconv.FormatFloat(%s, 'f', %c, 64)", code, verb[1])
}

// formatsItself reports whether fmt would call a method of t for the verb.
func formatsItself(t types.Type, verb string) bool {
	methods := types.NewMethodSet(t)
	has := func(name string) bool { return methods.Lookup(nil, name) != nil }
	return has("Format") || verb != "d" && (has("String") || has("Error"))
}
