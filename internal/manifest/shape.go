package manifest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A shape is the values that a key accepts. One shape gives both the test and
// the words for it, so messages and the reference cannot drift from the code.
type shape struct {
	kinds    kind
	min, max float64  // for a number
	even     bool     // for a number
	words    []string // for a string: the only ones allowed, if any are given
}

var (
	anyInt  = between(0, math.MaxUint32)
	anyText = shape{kinds: kindString}
	anyList = shape{kinds: kindList}
	anyBool = shape{kinds: kindBool}
)

func between(low, high float64) shape { return shape{kinds: kindInt, min: low, max: high} }

func oneOf(words ...string) shape { return shape{kinds: kindString, words: words} }

// countOr accepts an integer of at least 1, or word.
func countOr(word string) shape {
	return shape{kinds: kindInt | kindString, min: 1, max: math.MaxUint32, words: []string{word}}
}

func (s shape) accepts(v value) bool {
	switch v.kind & s.kinds {
	case 0:
		return false
	case kindInt, kindFloat:
		return s.min <= v.number && v.number <= s.max && (!s.even || int64(v.number)%2 == 0)
	case kindString:
		return s.words == nil || slices.Contains(s.words, v.text)
	default:
		return true
	}
}

// String completes the sentence "KEY must be ...".
func (s shape) String() string {
	var choices []string
	if s.kinds&kindInt != 0 {
		choices = append(choices, s.numbers())
	}
	switch {
	case s.words != nil:
		choices = append(choices, quoteAll(s.words)...)
	case s.kinds&kindString != 0:
		choices = append(choices, "a string")
	case s.kinds == kindList:
		choices = append(choices, "a list of strings")
	case s.kinds == kindBool:
		choices = append(choices, "true", "false")
	}
	return either(choices)
}

func (s shape) numbers() string {
	switch {
	case s.min == s.max:
		return fmt.Sprint(s.min)
	case s.kinds&kindFloat != 0:
		return fmt.Sprintf("a number from %v to %v", s.min, s.max)
	case s.max < math.MaxUint32:
		return fmt.Sprintf("an integer from %v to %v", s.min, s.max)
	case s.even:
		return "an even unsigned integer"
	case s.min > 0:
		return fmt.Sprintf("an integer (at least %v)", s.min)
	default:
		return "an unsigned integer"
	}
}

func quoteAll(words []string) []string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = strconv.Quote(word)
	}
	return quoted
}

// either joins choices as "a, b or c".
func either(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return choices[0]
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
