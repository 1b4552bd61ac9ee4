package cache

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
)

func open(t *testing.T, dir string, size int64) *Cache {
	t.Helper()
	return Open(Config{Dir: dir, Max: size}, func(d diag.Diagnostic) { t.Error(d) })
}

func work(name string) Work { return Work{Description: Description{Setting("name", name)}} }

func keep(t *testing.T, c *Cache, name string) {
	t.Helper()
	data := bytes.Repeat([]byte(name), 10_000)
	if _, kept := c.Keep(t.Context(), work(name), Result{data, digest.Of(data), "log of " + name}, nil, time.Now()); !kept {
		t.Fatalf("%s was not kept", name)
	}
}

func has(t *testing.T, c *Cache, name string) bool {
	t.Helper()
	r, _, ok := c.Find(t.Context(), work(name))
	if ok && (r.Log != "log of "+name || !bytes.HasPrefix(r.Data, []byte(name))) {
		t.Fatalf("%s gave another's result: %s", name, r.Log)
	}
	return ok
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir, 35_000)
	for _, name := range []string{"a", "b", "c"} {
		keep(t, c, name)
		files, _ := filesUnder(dir)
		for _, f := range files { // an hour passes
			if err := os.Chtimes(f.path, time.Time{}, f.used.Add(-time.Hour)); err != nil {
				t.Fatal(err)
			}
		}
	}
	c.Close(t.Context())

	c = open(t, dir, 35_000)
	has(t, c, "a")
	keep(t, c, "d")
	c.Close(t.Context())
	if got := []bool{has(t, c, "a"), has(t, c, "b"), has(t, c, "c"), has(t, c, "d")}; !slices.Equal(got, []bool{true, false, true, true}) || c.Size() > 35_000 {
		t.Errorf("a, b, c and d are there: %v, in %d bytes", got, c.Size())
	}
}

func TestAnyDamageIsAMiss(t *testing.T) {
	c := open(t, t.TempDir(), 1<<30)
	defer c.Close(t.Context())
	keep(t, c, "a")
	keep(t, c, "b")
	file := c.local.path(recordName(work("a").Description.Key()))
	whole, err1 := os.ReadFile(file)
	other, err2 := os.ReadFile(c.local.path(recordName(work("b").Description.Key())))
	if err := errors.Join(err1, err2); err != nil || !has(t, c, "a") {
		t.Fatal("the record is not there: ", err)
	}
	damaged := [][]byte{other}
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		damaged = append(damaged, whole[:i], flipped)
	}
	for _, data := range damaged {
		if err := os.WriteFile(file, data, 0o666); err != nil || has(t, c, "a") {
			t.Fatalf("%v; this was taken for a record: %s", err, data)
		}
	}
}

func TestChanges(t *testing.T) {
	one, two := digest.OfStrings("1"), digest.OfStrings("2")
	old := Description{Recipe("x"), Setting("ARCH", "sm_86"), Content("a.c", one), {"a.h", "1", found}}
	for _, c := range []struct {
		now  Description
		want []string
	}{
		{old, nil},
		{old[:3], nil}, // with no footprint to compare, a.h is not known to be gone
		{Description{Recipe("y"), old[1], old[2]}, []string{"the recipe changed"}},
		{Description{Recipe("y"), Setting("ARCH", "sm_90"), Content("a.c", two)}, []string{"ARCH sm_86 to sm_90", "a.c changed"}},
		{append(old[:3:3], Line{"b.h", "1", found}), []string{"b.h is new", "a.h is gone"}},
	} {
		if got := c.now.changesFrom(old); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	if (Description{Setting("a", "bc")}).Key() == (Description{Setting("ab", "c")}).Key() {
		t.Error("two descriptions share a key")
	}
}
