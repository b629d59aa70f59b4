// Compare calls every case of the original and of each rewritten copy on the same
// arguments, and prints where results, panics or changes to the arguments differ.
package main

import (
	"fmt"
	"math"
	"os"
	"reflect"
)

var samples = []func() any{
	func() any { return "" },
	func() any { return "a" },
	func() any { return " A.b.c=d " },
	func() any { return "=é\xff\xed\xa0\x80\uFFFD\"\n." },
	func() any { return "1.2.3.4.5.6.7.8.9.10.11.12.13.14.15.16.17.18.19.20.21.22.23.24.25.26.27" },
	func() any { return 0 },
	func() any { return 3 },
	func() any { return -255 },
	func() any { return 'a' },
	func() any { return rune(-1) },
	func() any { return rune(0xD800) },
	func() any { return '世' },
	func() any { return byte('a') },
	func() any { return byte(200) },
	func() any { return uint64(math.MaxUint64) },
	func() any { return 2.675 },
	func() any { return math.Inf(1) },
	func() any { return math.NaN() },
	func() any { return math.Copysign(0, -1) },
	func() any { return true },
	func() any { return false },
	func() any { return []string(nil) },
	func() any { return []string{} },
	func() any {
		return []string{"bb", "", "a", "cc", "d", "e", "ff", "g", "hh", "i", "jj", "k", "l", "mm", "n"}
	},
	func() any { return []byte(nil) },
	func() any { return []byte("a\xffb") },
}

// arguments returns every way to fill the parameters of fn from the first on.
func arguments(fn reflect.Type, first int) (lists [][]func() any) {
	if first == fn.NumIn() {
		return [][]func() any{nil}
	}
	for _, sample := range samples {
		if reflect.TypeOf(sample()) == fn.In(first) {
			for _, rest := range arguments(fn, first+1) {
				lists = append(lists, append([]func() any{sample}, rest...))
			}
		}
	}
	return lists
}

func outcome(fn any, list []func() any) (text string) {
	var args []reflect.Value
	for _, sample := range list {
		args = append(args, reflect.ValueOf(sample()))
	}
	defer func() { text += fmt.Sprintf("panic %v, arguments %q", recover(), fmt.Sprint(show(args))) }()
	return show(reflect.ValueOf(fn).Call(args))
}

func show(values []reflect.Value) (text string) {
	for _, v := range values {
		text += fmt.Sprintf("%#v ", v)
	}
	return text
}

func main() {
	for name, versions := range table {
		lists := arguments(reflect.TypeOf(versions[0]), 0)
		if len(lists) == 0 {
			fmt.Println(name, "has a parameter without samples")
			defer os.Exit(1)
		}
		for _, list := range lists {
			for _, rewritten := range versions[1:] {
				if want, got := outcome(versions[0], list), outcome(rewritten, list); got != want {
					fmt.Printf("%s:\n got %s\nwant %s\n", name, got, want)
					defer os.Exit(1)
				}
			}
		}
	}
}
