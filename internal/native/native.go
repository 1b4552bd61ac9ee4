// Package native judges a native image: is it a whole executable, in the format
// and for the machine that its triple names? It reads only headers, so a binary
// for any of meshd's platforms can be judged on any other.
package native

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"errors"
	"fmt"
	"io"
)

// A platform is what a triple asks of an executable. Exactly one of its two
// machines is set, and that gives the format.
type platform struct {
	elf   elf.Machine
	macho macho.Cpu
}

var platforms = map[string]platform{
	"x86_64-unknown-linux-gnu":  {elf: elf.EM_X86_64},
	"aarch64-unknown-linux-gnu": {elf: elf.EM_AARCH64},
	"x86_64-apple-darwin":       {macho: macho.CpuAmd64},
	"aarch64-apple-darwin":      {macho: macho.CpuArm64},
}

var errCutOff = errors.New("it is cut off")

// Check returns an error that says why image is not an executable for triple,
// or nil if it is one.
func Check(image []byte, triple string) error {
	p, ok := platforms[triple]
	if !ok {
		return fmt.Errorf("meshd has no platform %q: a triple is x86_64 or aarch64, then -unknown-linux-gnu or -apple-darwin", triple)
	}
	if err := p.check(image); err != nil {
		return fmt.Errorf("not an executable for %s: %w", triple, err)
	}
	return nil
}

func (p platform) check(image []byte) (err error) {
	// The debug packages warn that malformed input may make them panic.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("its headers are damaged: %v", r)
		}
	}()
	isELF := bytes.HasPrefix(image, []byte(elf.ELFMAG))
	switch {
	case len(image) == 0:
		return errors.New("it is empty")
	case isELF && p.elf != 0:
		return checkELF(image, p.elf)
	case isELF:
		return errors.New("it is ELF, not Mach-O")
	case isMachO(image) && p.macho != 0:
		return checkMachO(image, p.macho)
	case isMachO(image):
		return errors.New("it is Mach-O, not ELF")
	}
	return errors.New("it is neither ELF nor Mach-O")
}

// unreadable words an error from one of the debug packages.
func unreadable(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	return fmt.Errorf("its headers are damaged or cut off: %w", err)
}

// holds reports whether image has size bytes at offset.
func holds(image []byte, offset, size uint64) bool {
	n := uint64(len(image))
	return size == 0 || offset <= n && size <= n-offset
}
