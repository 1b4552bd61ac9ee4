//go:build !mage

// Command mesh-build-programs builds a workspace of C packages into the catalog
// that meshd loads. It does what the Mage targets do, without Mage's start-up.
package main

import (
	"context"
	"os"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), ".", os.Args[1:]))
}
