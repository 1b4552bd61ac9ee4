//go:build mage

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cli"
	"github.com/meshbuildprograms/mesh-build-programs/magefiles/bench"
)

// The figures stand between these two lines of the page.
const (
	figuresPage  = "docs/performance.md"
	figuresStart = "<!-- mage bench writes from here -->\n"
	figuresEnd   = "<!-- to here -->\n"
)

// Bench times the installed binary beside ninja, in about 20 minutes on two cores.
// It rewrites the figures and the chart in docs. With -parts, a comma-separated
// list of real, wide, remote, watch and mage, or with -rounds, it only prints them.
func Bench(ctx context.Context, parts *string, rounds *int) error {
	options, err := cli.Options()
	if err != nil {
		return err
	}
	config := bench.Config{Options: options, Rounds: 5, Progress: os.Stdout}
	if parts != nil {
		config.Parts = strings.Split(*parts, ",")
	}
	if rounds != nil {
		config.Rounds = max(1, *rounds)
	}
	figures, chart, err := bench.Run(ctx, config)
	if err != nil || parts != nil || rounds != nil {
		return err
	}
	page, err := os.ReadFile(figuresPage)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), figuresStart)
	_, after, found := strings.Cut(rest, figuresEnd)
	if !found {
		return fmt.Errorf("%s has lost the comments that mark its figures", figuresPage)
	}
	return errors.Join(
		os.WriteFile(figuresPage, []byte(before+figuresStart+figures+"\n"+figuresEnd+after), 0o666),
		os.WriteFile("docs/performance.svg", []byte(chart), 0o666))
}
