package cli

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
)

func parseArch(text string) (string, error) {
	if !regexp.MustCompile(`^sm_[0-9]{2,3}[af]?$`).MatchString(text) {
		return "", errors.New("want sm_NN, such as sm_86, sm_90a or sm_121")
	}
	return text, nil
}

func parseChoice(text string) (toolchain.Choice, error) {
	if c := toolchain.Choice(text); c == toolchain.Auto || c == toolchain.ChooseLLVM || c == toolchain.ChooseSexc {
		return c, nil
	}
	return "", errors.New("want llvm, sexc or auto")
}

// parseTriples returns the listed triples and this machine's.
func parseTriples(text string) ([]string, error) {
	listed := []string{triple.Host()}
	for _, t := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		if listed = append(listed, t); !slices.Contains(triple.All, t) {
			return nil, fmt.Errorf("%s is not one of %s%s", t, strings.Join(triple.All, ", "), diag.DidYouMean(t, triple.All))
		}
	}
	slices.Sort(listed)
	return slices.Compact(listed), nil
}

// parseSize reads "500M", "1.5G", "2GiB" or a number of bytes. Units are powers of 1024.
func parseSize(text string) (int64, error) {
	number, unit := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I"), 1.0
	for i, letter := range []string{"K", "M", "G", "T"} {
		if rest, ok := strings.CutSuffix(number, letter); ok {
			number, unit = rest, math.Pow(1024, float64(i+1))
			break
		}
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if n *= unit; err != nil || math.IsNaN(n) || n < 0 || n >= math.MaxInt64 {
		return 0, errors.New("want a size, such as 500M or 2G")
	}
	return int64(n), nil
}

func parseJobs(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, errors.New("want a whole number of at least 1")
	}
	return n, nil
}
