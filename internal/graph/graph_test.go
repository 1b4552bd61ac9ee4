package graph

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestLongestChainFirst(t *testing.T) {
	var order []string
	step := func(name string, cost time.Duration, deps ...*Step) *Step {
		return &Step{Name: name, Cost: cost, Deps: deps, Run: func(context.Context, int) error {
			order = append(order, name)
			return nil
		}}
	}
	for range 2 { // Mage alone would not run the same steps a second time
		order = nil
		check := step("check", 1, step("link", 10, step("small", 1)))
		check.Prompt = true
		Run(t.Context(), 1, step("tiny", 2), step("large", 8), check)
		if want := []string{"small", "link", "check", "large", "tiny"}; !slices.Equal(order, want) {
			t.Errorf("got %v, want %v", order, want)
		}
	}
}

// In any graph, a step runs once if all below it succeed and never otherwise,
// after its dependencies, and in a slot that no other holds.
func TestRandomGraphs(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		jobs := rapid.IntRange(1, 4).Draw(t, "jobs")
		var mu sync.Mutex
		ran, busy, want := map[*Step]int{}, map[int]bool{}, map[*Step]error{}
		broken := errors.New("broken")
		steps := make([]*Step, rapid.IntRange(1, 30).Draw(t, "steps"))
		for i := range steps {
			s := &Step{Name: fmt.Sprint(i), Cost: time.Duration(rapid.IntRange(0, 9).Draw(t, "cost"))}
			own, cached := rapid.SampledFrom([]error{nil, nil, nil, broken}).Draw(t, "error"), rapid.Bool().Draw(t, "cached")
			steps[i], want[s] = s, own
			for _, dep := range steps[:i] {
				if rapid.IntRange(0, 5).Draw(t, "edge") == 0 {
					if s.Deps = append(s.Deps, dep); want[dep] != nil {
						want[s] = ErrBlocked
					}
				}
			}
			work := func() error {
				mu.Lock()
				defer mu.Unlock()
				if ran[s]++; slices.ContainsFunc(s.Deps, func(d *Step) bool { return ran[d] == 0 }) {
					return errors.New("ran before a dependency")
				}
				return own
			}
			s.Try = func(context.Context) (bool, error) {
				if cached {
					return true, work()
				}
				return false, nil
			}
			s.Run = func(_ context.Context, slot int) error {
				mu.Lock()
				clash := busy[slot] || slot < 1 || slot > jobs
				busy[slot] = true
				mu.Unlock()
				err := work()
				mu.Lock()
				defer mu.Unlock()
				if busy[slot] = false; clash {
					return errors.New("the slot was not free")
				}
				return err
			}
		}
		Run(context.Background(), jobs, steps...)
		for _, s := range steps {
			if !errors.Is(s.Err(), want[s]) || (ran[s] == 1) == errors.Is(want[s], ErrBlocked) {
				t.Fatalf("step %s ran %d times and gave %v, want %v", s.Name, ran[s], s.Err(), want[s])
			}
		}
	})
}

func seed(t *testing.T) {
	t.Helper()
	if f := flag.Lookup("rapid.seed"); f.Value.String() == "0" {
		if err := f.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCancelledStepsDoNotStart(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	first := &Step{Cost: 2, Run: func(context.Context, int) error { cancel(); return nil }}
	second := &Step{Cost: 1, Run: func(context.Context, int) error { return errors.New("ran") }}
	if Run(ctx, 1, first, second); !errors.Is(second.Err(), context.Canceled) {
		t.Errorf("got %v", second.Err())
	}
}
