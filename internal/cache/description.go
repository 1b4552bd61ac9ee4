package cache

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
)

// A Key names a piece of work by all that could change its result.
type Key digest.Sum

func (k Key) String() string { return digest.Sum(k).String() }

// A Description lists all that could change a result. It is hashed for the Key,
// and compared with an earlier one to explain a miss.
type Description []Line

// A Line is one input of a piece of work.
type Line struct {
	Label string `json:"l"`
	Value string `json:"v"`
	Kind  Kind   `json:"k,omitempty"`
}

// A Kind says how the change of a Line is worded.
type Kind int

const (
	content Kind = iota // "LABEL changed"
	setting             // "LABEL OLD to NEW"
	recipe              // "LABEL changed", but only if nothing else did
	found               // like content, and known only from a Footprint
)

// Content is an input whose value is a digest.
func Content(label string, sum digest.Sum) Line { return Line{label, sum.String(), content} }

// Setting is an input whose value means something to the user.
func Setting(label, value string) Line { return Line{label, value, setting} }

// Recipe is the command lines of a piece of work. They follow from the other
// inputs, unless this program itself has changed.
func Recipe(args ...string) Line {
	return Line{"the recipe", digest.OfStrings(args...).String(), recipe}
}

// Key hashes the Description.
func (d Description) Key() Key {
	parts := make([]string, 0, 2*len(d))
	for _, l := range d {
		parts = append(parts, l.Label, l.Value)
	}
	return Key(digest.OfStrings(parts...))
}

// changesFrom says, a phrase for each, how d differs from old.
func (d Description) changesFrom(old Description) []string {
	before := make(map[string]string, len(old))
	for _, l := range old {
		before[l.Label] = l.Value
	}
	var changes, weak []string
	hasFootprint := false
	for _, l := range d {
		was, known := before[l.Label]
		delete(before, l.Label)
		hasFootprint = hasFootprint || l.Kind == found
		switch {
		case !known:
			changes = append(changes, l.Label+" is new")
		case was == l.Value:
		case l.Kind == setting:
			changes = append(changes, fmt.Sprintf("%s %s to %s", l.Label, shown(was), shown(l.Value)))
		case l.Kind == recipe:
			weak = append(weak, l.Label+" changed")
		case l.Value == "":
			changes = append(changes, l.Label+" is gone")
		default:
			changes = append(changes, l.Label+" changed")
		}
	}
	for _, l := range old {
		if _, gone := before[l.Label]; gone && (l.Kind != found || hasFootprint) {
			changes = append(changes, l.Label+" is gone")
		}
	}
	if len(changes) == 0 {
		return weak
	}
	return changes
}

func shown(value string) string {
	if value == "" {
		return strconv.Quote(value)
	}
	return value
}

// encode is json.Marshal for this package's types, which always marshal.
func encode[T Description | record](v T) []byte {
	data, _ := json.Marshal(v)
	return data
}
