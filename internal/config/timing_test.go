package config

import (
	"strings"
	"testing"
)

func TestTimingByName(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "wall_time cpu_time latency total_ms ns/op ops/s tokens_per_sec QPS p95 responseTimeP99 HTTPLatency loadMs Speed train_seconds",
		false: "peak_memory score timeouts items tokens sentiment lifetime_value hit_rate B/op val_bpb second_place",
	} {
		for name := range strings.FieldsSeq(names) {
			if (Metric{Name: name, From: name}).IsTiming(false) != want {
				t.Errorf("%s: IsTiming should be %v", name, want)
			}
		}
	}
}

func TestTimingAndGainOverrides(t *testing.T) {
	if !(Metric{Name: "Lexer", From: CPUTime}).IsTiming(false) || !(Metric{Name: "x"}).IsTiming(true) {
		t.Error("a timing was missed")
	}
	if (Metric{From: CPUTime, Timing: new(false)}).IsTiming(true) {
		t.Error("timing = false was ignored")
	}
	if got := [...]float64{Metric{}.Gain(true), Metric{}.Gain(false), Metric{MinGain: new(0.0)}.Gain(true)}; got != [...]float64{0.02, 0, 0} {
		t.Errorf("gains: %v", got)
	}
}
