package diag

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDidYouMean(t *testing.T) {
	known := []string{"hello", "sha256d", "hz", "backends"}
	for word, want := range map[string]string{
		"helo": "hello", "hlelo": "hello", "HELLO": "hello", "sha256": "sha256d",
		"backend": "backends", "zh": "hz", "doom": "", "": "",
	} {
		if want != "" {
			want = fmt.Sprintf("; did you mean %q?", want)
		}
		if got := DidYouMean(word, known); got != want {
			t.Errorf("DidYouMean(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestFromKeepsDiagnosticsWhole(t *testing.T) {
	d := Place{File: "a.toml", Line: 3}.Warnf("odd").WithFix("mend it")
	for _, c := range []struct {
		err  error
		want List
	}{
		{nil, nil},
		{fmt.Errorf("wrapped: %w", d), List{d}},
		{List{d, d}, List{d, d}},
		{errors.New("plain"), List{Errorf("plain")}},
	} {
		if diff := cmp.Diff(c.want, From(c.err)); diff != "" {
			t.Errorf("From(%v): %s", c.err, diff)
		}
	}
	if got := d.Error(); got != "a.toml:3: odd" {
		t.Errorf("Error() = %q", got)
	}
	if list := (List{d}); list.HasError() || !list.Strict().HasError() {
		t.Error("a warning must be an error only once Strict has made it one")
	}
}
