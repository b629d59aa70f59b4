package budget

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestNestedMetersShareALimit(t *testing.T) {
	parent := New(nil, Amount{Runs: 10}, Amount{Runs: 2})
	parent.Hold(Amount{Runs: 3})
	child := New(parent, Amount{Runs: 100}, Amount{})
	if err := child.Reserve(4); err != nil {
		t.Fatal(err)
	}
	if err := child.Reserve(2); !errors.Is(err, ErrRuns) {
		t.Errorf("a reservation into what the parent holds gave %v", err)
	}
	child.Settle(4, 1)
	if parent.Spent().Runs != 3 || child.Spent().Runs != 1 || child.Left().Runs != 4 {
		t.Errorf("parent spent %v; child spent %v and has %v", parent.Spent(), child.Spent(), child.Left())
	}
}

func TestEarlierSittingsCountTowardsTheDeadline(t *testing.T) {
	ctx, cancel := New(nil, Amount{Time: time.Hour}, Amount{Time: time.Hour}).Deadline(t.Context())
	defer cancel()
	if !errors.Is(context.Cause(ctx), ErrTime) {
		t.Errorf("cause %v", context.Cause(ctx))
	}
}
