package snapshot

import (
	"bytes"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
)

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestSettled(t *testing.T) {
	now := time.Unix(1000, 0)
	for age, want := range map[time.Duration]bool{
		-time.Hour + 1: false, 5 * time.Millisecond: false, 100 * time.Millisecond: true,
		time.Second: false, 2 * time.Second: false, 3 * time.Second: true, // whole seconds: a coarse file system
	} {
		if got := (Stamp{Ctime: now.Add(-age).UnixNano()}).settled(now); got != want {
			t.Errorf("a file changed %v ago: settled is %v", age, got)
		}
	}
}

func TestIndexIsTrustedOnlyForTheSameStamp(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/f", "one")
	stamp, err := stat(dir + "/f")
	if err != nil {
		t.Fatal(err)
	}
	planted := digest.Of([]byte("planted"))
	for i, change := range []func(*Stamp){
		func(*Stamp) {}, func(s *Stamp) { s.Size++ }, func(s *Stamp) { s.Mtime++ }, func(s *Stamp) { s.Ctime++ }, func(s *Stamp) { s.Inode++ },
	} {
		s := Sighting{"f", stamp, planted}
		change(&s.Stamp)
		if sum, err := New(dir, Encode([]Sighting{s})).Sum("f"); err != nil || (sum == planted) != (i == 0) {
			t.Errorf("change %d: got %v, %v", i, sum, err)
		}
	}
}

// Two edits in one tick of the clock leave one stamp, so a recent one proves nothing.
func TestRecentFileIsNotVouchedFor(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/f", "one")
	v := New(dir, nil)
	if _, err := v.Sum("f"); err != nil {
		t.Fatal(err)
	}
	f := v.file("f")
	f.at = time.Unix(0, f.stamp.Ctime+1)
	if v.Index() != nil {
		t.Error("a file just written was indexed")
	}
	if v.Held("f", f.at.Add(-time.Millisecond)) || !v.Held("f", f.at.Add(time.Millisecond)) {
		t.Error("it holds only for a tool that started after it was read")
	}
	write(t, dir+"/f", "two")
	f.stamp, _ = stat(dir + "/f")
	if f.at = time.Unix(0, f.stamp.Ctime+1); !v.Changed() {
		t.Error("an edit that left the stamp as it was went unseen")
	}
	sightings, _ := v.Sightings()
	if unchanged, _ := Unchanged(sightings); unchanged {
		t.Error("a later run would not see that edit")
	}
}

func TestChanged(t *testing.T) {
	for name, want := range map[string]bool{"d/.x.swp": false, "d/x~": false, "unread": false, "d/new": true, "absent": true} {
		dir := t.TempDir()
		err := os.Mkdir(dir+"/d", 0o777)
		v := New(dir, nil)
		_, listErr := v.List("d")
		if err := errors.Join(err, listErr); err != nil || v.Exists("absent") || !v.IsDir(".") || v.Changed() {
			t.Fatal("the view is wrong from the start: ", err)
		}
		if write(t, dir+"/"+name, ""); v.Changed() != want {
			t.Errorf("after writing %s, Changed is %v", name, !want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Encode([]Sighting{{"a b", Stamp{1, -2, 3, 4, 5}, digest.Of(nil)}, {Path: "c"}}))
	f.Add([]byte("cut\x00short"))
	f.Fuzz(func(t *testing.T, data []byte) {
		sightings, _ := Decode(data)
		again, ok := Decode(Encode(sightings))
		if !ok || !bytes.Equal(Encode(again), Encode(sightings)) {
			t.Errorf("%v does not survive encoding", sightings)
		}
	})
}
