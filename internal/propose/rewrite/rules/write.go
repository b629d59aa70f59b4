package rules

import (
	"fmt"
	"go/ast"
	"strings"
)

var writeRule = Rule{
	Name:  "write",
	Title: "Write to buffers without temporary strings",
	Why: "A string or slice was made only to be copied into a buffer. " +
		"The same bytes now go there directly, in the same order.",
	Saves: 0.5,
	find:  together(each(directWrite), each(directAppend)),
}

// directWrite undoes conversions and sums in the argument of a Write or WriteString whose results are unused.
func directWrite(f *function, stmt *ast.ExprStmt) (fix, bool) {
	call, ok := f.callTo(stmt.X, "(*bytes.Buffer).WriteString", "(*strings.Builder).WriteString",
		"(*bytes.Buffer).Write", "(*strings.Builder).Write")
	if !ok || f.siblings(stmt) == nil || !f.isBuffer(receiver(call)) || !isPath(receiver(call)) {
		return fix{}, false
	}
	buffer, text := f.text(receiver(call)), call.Args[0]
	if f.hasType(text, "string") {
		if _, converts := f.directMethod(text); !converts && len(f.terms(text)) == 1 {
			return fix{}, false
		}
	} else if text, ok = f.conversion(text, "[]byte", "string"); !ok {
		return fix{}, false
	}
	// Bytes that came out of a bytes.Buffer may move while it makes room for them.
	if _, ok := f.conversion(text, "string", "[]byte"); ok && f.callee(call) == "(*bytes.Buffer).WriteString" {
		if l, ok := f.declaration(f.variable(receiver(call))); !ok || !f.ownsBuffer(l) {
			return fix{}, false
		}
	}
	terms := f.terms(text)
	// Between the writes the buffer holds part of the text, which no term may see, even by panicking.
	if len(terms) > 1 && !every(terms, f.inert) {
		return fix{}, false
	}
	return swap(stmt, "%s", f.writes(buffer, terms)), true
}

// isBuffer reports whether e is a bytes.Buffer or a strings.Builder, or points to one.
func (f *function) isBuffer(e ast.Expr) bool {
	name := typeName(pointee(f.Info.TypeOf(e)))
	return name == "bytes.Buffer" || name == "strings.Builder"
}

// inert reports whether e is a constant, a variable of the function, or such a thing formatted or converted.
func (f *function) inert(e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 1 && !f.isConstant(e) {
		return (f.callee(call) == "strconv.Itoa" || f.Info.Types[call.Fun].IsType() && !f.sized(call.Args[0])) && f.inert(call.Args[0])
	}
	return f.isConstant(e) || f.root(e) != nil
}

// writes returns statements that write the sum of the terms to a buffer.
func (f *function) writes(buffer string, terms []ast.Expr) string {
	if !f.anyOrder(terms) {
		return fmt.Sprintf("%s.WriteString(%s)", buffer, f.file.Text(terms[0].Pos(), terms[len(terms)-1].End()))
	}
	var lines []string
	for _, term := range terms {
		call, _ := f.directMethod(term)
		lines = append(lines, buffer+"."+call)
	}
	return strings.Join(lines, "\n")
}

// directMethod returns the call that writes a string to a buffer, and whether that spares a conversion.
func (f *function) directMethod(e ast.Expr) (call string, converts bool) {
	if c, ok := f.character(e); ok {
		return "WriteByte(" + c + ")", false
	}
	if r, ok := f.conversion(e, "string", "rune"); ok {
		return "WriteRune(" + f.text(r) + ")", true
	}
	if b, ok := f.conversion(e, "string", "byte"); ok {
		return "WriteRune(rune(" + f.text(b) + "))", true // string(b) encodes a byte over 127 as two
	}
	if b, ok := f.conversion(e, "string", "[]byte"); ok {
		return "Write(" + f.text(b) + ")", true
	}
	return "WriteString(" + f.text(e) + ")", false
}

// directAppend turns append(b, strconv.FormatInt(n, 10)...) into strconv.AppendInt(b, n, 10), and the like.
func directAppend(f *function, call *ast.CallExpr) (fix, bool) {
	if f.callee(call) != "append" || !call.Ellipsis.IsValid() || !f.hasType(call.Args[0], "[]byte") {
		return fix{}, false
	}
	buffer, text := f.text(call.Args[0]), call.Args[1]
	if s, ok := f.conversion(text, "[]byte", "string"); ok && !f.isConstant(s) {
		return swap(text, "%s", f.text(s)), true
	}
	code, ok := f.appendingNumber(buffer, text)
	return swap(call, "%s", code), ok && f.quiet(call.Args[0]) && f.quiet(text)
}

// appendingNumber returns the strconv call that appends to buffer what e formats.
func (f *function) appendingNumber(buffer string, e ast.Expr) (string, bool) {
	call, ok := f.callTo(e, "strconv.Itoa", "strconv.FormatInt", "strconv.FormatUint", "strconv.FormatBool", "strconv.FormatFloat")
	if !ok {
		return "", false
	}
	args := f.file.Text(call.Args[0].Pos(), call.Args[len(call.Args)-1].End())
	if kind, ok := strings.CutPrefix(f.callee(call), "strconv.Format"); ok {
		return fmt.Sprintf("strconv.Append%s(%s, %s)", kind, buffer, args), true
	}
	return fmt.Sprintf("strconv.AppendInt(%s, int64(%s), 10)", buffer, args), !shifts(call)
}
