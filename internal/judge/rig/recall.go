package rig

import (
	"maps"

	"pawl/internal/config"
	"pawl/internal/trial"
)

// A sampleKey identifies a run, and what it was made for.
type sampleKey struct {
	Task
	tree      string
	of        trial.Case
	seed      uint64
	replicate int
	layout    int
}

// Recall takes in a receipt of work that was interrupted. Its seeds come again
// when the work is redone, and a run that was finished is then not paid for twice.
func (r *Rig) Recall(receipt Receipt) {
	if len(receipt.Values) == 0 {
		return
	}
	if r.recalled == nil {
		r.recalled = map[sampleKey]trial.Values{}
	}
	r.recalled[sampleKey{receipt.Task, receipt.Tree, receipt.Case, receipt.Seed, receipt.Replicate, receipt.Layout}] = receipt.Values
}

// Recallable is how many recalled runs have yet to be used.
func (r *Rig) Recallable() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.recalled)
}

// recall fills in one case of a round's samples, if every one of its runs was finished before.
func (r *Rig) recall(round Round, metrics []config.Metric, samples []trial.Sample) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	keys := make([]sampleKey, len(samples))
	for i, s := range samples {
		keys[i] = sampleKey{round.Task, s.Tree, CaseOf(metrics[0]), s.Seed, s.Replicate, round.Layout}
		for _, m := range metrics {
			if _, ok := r.recalled[keys[i]][m.Name]; !ok {
				return false
			}
		}
	}
	for i, key := range keys {
		maps.Copy(samples[i].Values, r.recalled[key])
		delete(r.recalled, key)
	}
	return true
}
