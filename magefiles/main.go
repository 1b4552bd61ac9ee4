//go:build mage

// Builds the C programs of a compute mesh into a checked catalog for meshd.
// The workspace is MESH_ROOT, or else the example in testdata/workspace.
package main

import (
	// mage:import
	"github.com/meshbuildprograms/mesh-build-programs/magefiles/targets"
)

// Default is what a bare "mage" runs.
var Default = targets.Programs

func init() { targets.DefaultRoot = "testdata/workspace" }
