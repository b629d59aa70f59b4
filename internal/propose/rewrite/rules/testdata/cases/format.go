package cases

import (
	"bytes"
	"fmt"
	"strings"
)

type label string

type loud int

func (loud) String() string { return "LOUD" }

type odd int

func (odd) Format(f fmt.State, _ rune) { fmt.Fprint(f, "odd") }

// want strconv.Quote(s)
func YesVerbs(s string, n int, u uint64, ok bool) string {
	return fmt.Sprintf("%s %q 100%% %d %x %v %t %v %d", s, s, n, n, u, ok, label(s), loud(n))
}

// want strconv.FormatFloat(x, 'f', 2, 64)
func YesFloats(x float64, r rune, b byte) string { return fmt.Sprintf("%.2f %f %c%c", x, x, r, b) }

// want (s + "!")[1:]
func YesSliced(s string) string { return fmt.Sprintf("%s!", s)[1:] }

// want b.WriteString(strconv.Itoa(n))
func YesFprint(n int) string {
	var b bytes.Buffer
	fmt.Fprint(&b, n)
	return b.String()
}

// want a + "." + b
func YesJoin(a, b string) string { return strings.Join([]string{a, b}, ".") }

func NoStringer(n int) string { return fmt.Sprintf("%v", loud(n)) }

func NoFormatter(n int) string { return fmt.Sprintf("%d", odd(n)) }

func NoWidth(n int) string { return fmt.Sprintf("%3d", n) }

func NoMismatch(s string) string {
	return fmt.Sprintf("%d", s) + fmt.Sprintf("%s %s", s) + fmt.Sprintf("%s%", s)
}

func NoSpaces(n int) string { return fmt.Sprint(n, n) }

func NoArgumentOrder() string {
	c := &counter{}
	return fmt.Sprintf("%s%s", c.text, c.bump())
}

func NoStatementOrder() (string, string) {
	c := &counter{}
	return fmt.Sprintf("<%s>", c.text), c.bump()
}

func NoShadowedStrconv(strconv int) string { return fmt.Sprint(strconv) }
