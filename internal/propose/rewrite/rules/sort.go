package rules

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

var sortRule = Rule{
	Name:  "sort",
	Title: "Sort with package slices",
	Why: "Package sort swaps through reflection or an interface; package slices runs the same algorithm on the elements' own type. " +
		"The keys are integers or strings, so the order is the same.",
	Saves: 0.4,
	find:  together(each(sortSlice), each(sortWrapped)),
}

// sortWrapped handles sort.Sort(sort.StringSlice(s)) and sort.Sort(sort.IntSlice(s)).
func sortWrapped(f *function, call *ast.CallExpr) (fix, bool) {
	if _, ok := f.callTo(call, "sort.Sort", "sort.Stable"); !ok || !f.since("go1.21") {
		return fix{}, false
	}
	s, ok := f.conversion(call.Args[0], "sort.StringSlice", "[]string")
	if !ok {
		s, ok = f.conversion(call.Args[0], "sort.IntSlice", "[]int")
	}
	if !ok {
		return fix{}, false
	}
	return swap(call, "slices.Sort(%s)", f.text(s)), true
}

// sortSlice handles sort.Slice(s, func(i, j int) bool { return s[i].key < s[j].key }).
func sortSlice(f *function, call *ast.CallExpr) (fix, bool) {
	if _, ok := f.callTo(call, "sort.Slice", "sort.SliceStable"); !ok || !f.since("go1.21") || f.postponed(call) {
		return fix{}, false
	}
	slice, ok := f.Info.TypeOf(call.Args[0]).Underlying().(*types.Slice)
	if !ok || !isPath(call.Args[0]) {
		return fix{}, false
	}
	s := f.text(call.Args[0])
	key, op, ok := f.sortKey(call.Args[1], s)
	if !ok {
		return fix{}, false
	}
	if key == "" && op == token.LSS {
		return swap(call, "slices.Sort(%s)", s), true
	}
	first, second := "a", "b"
	if op == token.GTR {
		first, second = second, first
	}
	element, ok := f.typeText(slice.Elem(), call.Pos())
	return swap(call, "slices.Sort%sFunc(%s, func(a, b %s) int { return cmp.Compare(%s, %s) })",
		strings.TrimPrefix(f.callee(call), "sort.Slice"), s, element, first+key, second+key), ok
}

// sortKey returns the fields, such as ".key", by which a less function compares the elements of s.
func (f *function) sortKey(less ast.Expr, s string) (key string, op token.Token, ok bool) {
	result, _ := returned(less)
	test, ok := result.(*ast.BinaryExpr)
	if !ok || test.Op != token.LSS && test.Op != token.GTR || !isBasic(f.Info.TypeOf(test.X), types.IsInteger|types.IsString) {
		return "", 0, false
	}
	params := f.Info.TypeOf(less).(*types.Signature).Params()
	key, isLeft := strings.CutPrefix(f.text(test.X), s+"["+params.At(0).Name()+"]")
	return key, test.Op, isLeft && f.text(test.Y) == s+"["+params.At(1).Name()+"]"+key && !strings.ContainsAny(key, "([ +-*/%&|^<>")
}
