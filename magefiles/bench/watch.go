package bench

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"
)

// watch times a save until the end of the build that publishes it.
func (b *bench) watch(ctx context.Context) error {
	c, err := b.ours(realShape())
	if err != nil {
		return err
	}
	cmd := c.cmd(ctx, "-target", "watch", "-json")
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	}()
	events := json.NewDecoder(pipe)
	// build reads one build's events, and returns the time in compiles and links.
	build := func() (tools time.Duration, err error) {
		for {
			var event struct {
				Type, Name string
				Seconds    float64
			}
			if err := events.Decode(&event); err != nil || event.Type == "summary" {
				return tools, err
			}
			if event.Type == "step" && !strings.HasPrefix(event.Name, "check ") {
				tools += time.Duration(event.Seconds * float64(time.Second))
			}
		}
	}
	if _, err := build(); err != nil {
		return err
	}
	var totals, extras []time.Duration
	for range b.quickRounds() {
		time.Sleep(300 * time.Millisecond)
		saved := time.Now()
		if err := editProgram(c); err != nil {
			return err
		}
		tools, err := build()
		if err != nil {
			return err
		}
		totals, extras = append(totals, time.Since(saved)), append(extras, time.Since(saved)-tools)
	}
	slices.Sort(totals)
	slices.Sort(extras)
	extra := extras[len(extras)/2]
	b.say("\nUnder `watch` on *real*, a save is published in %s, %s.", duration(totals[len(totals)/2]),
		verdict(extra <= 150*time.Millisecond, "%s more than its compile and link, and %s at worst (150 ms allowed)", duration(extra), duration(slices.Max(extras))))
	return nil
}
