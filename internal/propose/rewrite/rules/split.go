package rules

import (
	"go/ast"
	"go/token"

	"pawl/internal/propose/rewrite/source"
)

var splitRule = Rule{
	Name:  "split",
	Title: "Split strings without allocating",
	Why: "strings.Split puts its parts in a new slice on the heap. " +
		"The slice never leaves the function and the separator is not empty, so the same parts can be had without it.",
	Saves: 0.6,
	find:  each(leanSplit),
}

var splitInto = helper{"splitInto", `// splitInto appends the parts of strings.SplitN(s, sep, n) to dst, which can
// stay on the caller's stack. sep must not be empty, and n must not be 0.
func splitInto(dst []string, s, sep string, n int) []string {
	for ; n != 1; n-- {
		i := strings.Index(s, sep)
		if i < 0 {
			break
		}
		dst = append(dst, s[:i])
		s = s[i+len(sep):]
	}
	return append(dst, s)
}`}

func leanSplit(f *function, call *ast.CallExpr) (fix, bool) {
	if _, ok := f.callTo(call, "strings.Split", "strings.SplitN", "strings.Fields"); !ok {
		return fix{}, false
	}
	name := f.callee(call)
	if loop, ok := f.parent[call].(*ast.RangeStmt); ok && name != "strings.SplitN" && f.canIterate(loop) {
		return fix{slow: []ast.Node{call}, edits: []source.Edit{
			{Pos: loop.Key.Pos(), End: loop.Value.Pos()},
			insert(call.Fun.End(), "Seq"),
		}}, true
	}
	if name == "strings.Fields" {
		return fix{}, false
	}
	if sep, _ := f.stringValue(call.Args[1]); sep == "" || f.splitLimit(call) == 0 {
		return fix{}, false
	}
	for _, cut := range []func(*ast.CallExpr) (fix, bool){f.cutFirst, f.cutPair} {
		if x, ok := cut(call); ok && f.since("go1.18") {
			return x, true
		}
	}
	if length, ok := f.callTo(f.parent[call], "len"); ok && name == "strings.Split" {
		count := "strings.Count(" + f.text(call.Args[0]) + ", " + f.text(call.Args[1]) + ") + 1"
		return swap(length, "%s", f.operand(length, count, token.ADD.Precedence())), true
	}
	if !f.consumed(call) && !f.confined(f.holder(call)) {
		return fix{}, false
	}
	return f.splitOnStack(call)
}

// splitLimit returns the most parts that a call of Split or SplitN gives: negative for any number, 0 if unknown.
func (f *function) splitLimit(call *ast.CallExpr) int64 {
	if len(call.Args) == 2 {
		return -1
	}
	n, _ := f.intValue(call.Args[2])
	return n
}

// canIterate reports whether for _, x := range can take an iterator. Its body then
// becomes a function, in which recover means something else.
func (f *function) canIterate(loop *ast.RangeStmt) bool {
	return f.since("go1.24") && isBlank(loop.Key) && loop.Value != nil &&
		!contains(loop.Body, func(call *ast.CallExpr) bool { return f.callee(call) == "recover" })
}

func (f *function) splitOnStack(call *ast.CallExpr) (fix, bool) {
	limit, room := "-1", int64(scratchElements)
	if n := f.splitLimit(call); n > 0 {
		limit, room = f.text(call.Args[2]), min(n, room)
	}
	x := swap(call, "%s(make([]string, 0, %d), %s, %s, %s)", splitInto.name, room, f.text(call.Args[0]), f.text(call.Args[1]), limit)
	var ok bool
	x.decls, ok = f.need(splitInto, call.Pos())
	return x, ok
}
