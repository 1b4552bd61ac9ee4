// Package ptx judges a PTX image: is it whole, is it the kernel that meshd
// launches, and will it compute the same bits on every GPU? It reads
// statements rather than lines, so nothing hides behind a label, a comment or
// a semicolon. It reads once, in linear time, and keeps only the module's
// symbols and faults. Whether an opcode exists, or suits its operands, is left
// to NVIDIA's assembler.
package ptx

import (
	"cmp"
	"fmt"
	"io"
	"slices"
)

// Check reads the image in r and returns its faults for arch (such as
// "sm_86"), in line order. The error is that of a failed read.
//
// Reading ends at a Syntax fault, because the meaning of what follows one is a
// guess. The image is then not said to lack anything, as the rest may hold it.
func Check(r io.Reader, arch string) ([]Fault, error) {
	m, err := read(r)
	if err != nil {
		return nil, fmt.Errorf("reading PTX: %w", err)
	}
	findings := slices.Concat(m.findings, m.checkTarget(arch), m.checkEntry(), m.checkABI(), m.checkExports(), m.checkExterns())
	var faults []Fault
	for _, f := range findings {
		faults = append(faults, m.locate(f))
	}
	slices.SortStableFunc(faults, func(a, b Fault) int { return cmp.Compare(a.Line, b.Line) })
	return faults, nil
}
