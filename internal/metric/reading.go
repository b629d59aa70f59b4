// Package metric reads numbers from what a command printed.
package metric

// A Reading is one metric's value in one run.
type Reading struct {
	Value  float64 // finite
	Unit   string  // "s" for any time, "B" for any size, else as printed, such as "ns/op"; often empty
	Timing bool    // the output itself shows that this is a time or a rate
}
