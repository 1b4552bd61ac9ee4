package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/loopback"
)

func duration(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms >= 1000:
		return fmt.Sprintf("%.2f s", ms/1000)
	case ms >= 20:
		return fmt.Sprintf("%.0f ms", ms)
	default:
		return fmt.Sprintf("%.1f ms", ms)
	}
}

func ratio[T time.Duration | int64](a, b T) float64 { return float64(a) / float64(b) }

func verdict(met bool, format string, args ...any) string {
	if met {
		return fmt.Sprintf(format, args...) + ": met"
	}
	return fmt.Sprintf(format, args...) + ": **missed**"
}

func (b *bench) real(ctx context.Context) error {
	us, err1 := b.ours(realShape())
	same, err2 := b.ninja(ctx, realShape(), false)
	old, err3 := b.ninja(ctx, realShape(), true)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	// A target is a least speed-up over one of the two ninjas.
	type target struct{ overSame, overOld float64 }
	b.say("\n| On *real* | Ours | ninja, our recipe | ninja, the C tool's | Target |\n|---|--:|--:|--:|---|")
	for _, c := range []struct {
		name    string
		prepare change
		rounds  int
		target  target
	}{
		{"cold build", removeAll, b.Rounds, target{1, 2}},
		{"one program's source edited", editProgram, b.quickRounds(), target{0, 3}},
		{"nothing changed", nothing, b.quickRounds(), target{0.5, 0}},
		{"every file touched", touchAll, b.Rounds, target{30, 0}},
		{"fresh checkout, warm cache", checkOutAgain, b.Rounds, target{30, 0}},
		{"comment in a common header", commentHeader, b.Rounds, target{}},
	} {
		s, err := race(ctx, c.rounds, c.prepare, us, same, old)
		if err != nil {
			return err
		}
		var notes []string
		for i, least := range []float64{c.target.overSame, c.target.overOld} {
			if speed := ratio(s[i+1].took, s[0].took); least > 0 {
				notes = append(notes, verdict(speed >= least, "%.2f× as fast as %s (%v× wanted)", speed, []string{"our recipe", "the C tool's"}[i], least))
			}
		}
		if links := strings.Count(s[0].output, "] link "); notes == nil {
			notes = []string{verdict(links == 0, "%d links run (0 wanted)", links)}
		}
		b.say("| %s | %s | %s | %s | %s |", c.name, duration(s[0].took), duration(s[1].took), duration(s[2].took), strings.Join(notes, "; "))
		b.bars = append(b.bars, group{c.name, [3]time.Duration{s[0].took, s[1].took, s[2].took}})
	}
	return nil
}

func (b *bench) wide(ctx context.Context) error {
	b.say("\n| On *wide* | Cold | ninja, cold | Nothing changed | ninja | Our peak memory | Largest process |\n|---|--:|--:|--:|--:|--:|--:|")
	var colds []sample
	for _, programs := range []int{100, 1000} {
		us, err1 := b.ours(wide(programs))
		ninja, err2 := b.ninja(ctx, wide(programs), false)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		us.watchMemory = true
		cold, err := race(ctx, min(b.Rounds, 3), removeAll, us, ninja)
		if err != nil {
			return err
		}
		us.watchMemory = false
		warm, err := race(ctx, b.quickRounds(), nothing, us, ninja)
		if err != nil {
			return err
		}
		colds = append(colds, cold[0])
		b.say("| %d programs | %s | %s | %s | %s | %d MB | %d MB |", programs, duration(cold[0].took), duration(cold[1].took),
			duration(warm[0].took), duration(warm[1].took), cold[0].ownPeak/1e6, cold[0].anyPeak/1e6)
	}
	time, memory := ratio(colds[1].took, colds[0].took), ratio(colds[1].ownPeak, colds[0].ownPeak)
	b.say("\nFrom 100 to 1,000 programs (medians of %d cold runs), %s; %s; %s.", min(b.Rounds, 3), verdict(time <= 12, "time grows %.1f× (12× allowed)", time),
		verdict(memory <= 12, "memory %.1f× (12× allowed)", memory), verdict(colds[1].ownPeak < 200e6, "under 200 MB"))
	return nil
}

func (b *bench) remote(ctx context.Context) error {
	dir := filepath.Join(b.dir, "nginx")
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	server, err := loopback.Nginx(dir, "bench")
	if err != nil {
		return err
	}
	defer server.Stop()
	first, err1 := b.ours(realShape())
	second, err2 := b.ours(realShape())
	alone, err3 := b.ours(realShape())
	second.env = append(second.env, "MESH_REMOTE_CACHE=http://"+server.Address, "MESH_REMOTE_CACHE_TOKEN=bench")
	first.env = append([]string{"MESH_REMOTE_CACHE_WRITE=1"}, second.env...)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	if _, err := first.run(ctx); err != nil {
		return err
	}
	s, err := race(ctx, b.Rounds, removeAll, second, alone)
	if err != nil {
		return err
	}
	ran, speed := strings.Count(s[0].output, "] compile ")+strings.Count(s[0].output, "] link "), ratio(s[1].took, s[0].took)
	b.say("\nWith an empty cache and nginx on loopback, *real* takes %s against %s cold, %s.", duration(s[0].took), duration(s[1].took),
		verdict(speed >= 10 && ran == 0, "%.1f× as fast with %d compiles and links (10× and 0 wanted)", speed, ran))
	return nil
}

func (b *bench) mage(ctx context.Context) error {
	binary, err := b.ours(realShape())
	if err != nil {
		return err
	}
	mage, tool := *binary, *binary
	mage.command, mage.dir = []string{filepath.Join(b.dir, "mage"), "programs"}, ""
	tool.command, tool.dir = []string{"go", "tool", "mage", "programs"}, ""
	// Checks are cached for each executable, so each gets a cache of its own.
	mage.cache, tool.cache = binary.cache+"-mage", binary.cache+"-tool"
	// A target that fails at once, on a bad value, takes just the start-up.
	var starts []*contender
	for _, c := range []contender{mage, tool} {
		c.env, c.mayFail = append([]string{"MESH_PTX_ARCH=none"}, c.env...), true
		starts = append(starts, &c)
	}
	if _, err := race(ctx, 1, nothing, binary, &mage, &tool); err != nil {
		return err
	}
	s, err := race(ctx, b.quickRounds(), nothing, binary, &mage, &tool, starts[0], starts[1])
	if err != nil {
		return err
	}
	b.say("\n| Nothing changed on *real*, through | In all | Mage's start-up alone |\n|---|--:|--:|")
	b.say("| the installed binary | %s | |\n| `mage programs` | %s | %s |\n| `go tool mage programs` | %s | %s |",
		duration(s[0].took), duration(s[1].took), duration(s[3].took), duration(s[2].took), duration(s[4].took))
	return nil
}
