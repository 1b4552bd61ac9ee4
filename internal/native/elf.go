package native

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

func checkELF(image []byte, machine elf.Machine) error {
	f, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return unreadable(err)
	}
	switch {
	case f.Machine != machine:
		return fmt.Errorf("it is for the machine %s", strings.ToLower(strings.TrimPrefix(f.Machine.String(), "EM_")))
	case f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB:
		return errors.New("it is not 64-bit little-endian")
	case f.OSABI != elf.ELFOSABI_NONE && f.OSABI != elf.ELFOSABI_LINUX:
		return fmt.Errorf("it is for another system (%v)", f.OSABI)
	case f.Type == elf.ET_REL:
		return errors.New("it is an object file")
	case f.Type != elf.ET_EXEC && f.Type != elf.ET_DYN:
		return fmt.Errorf("its type is %v", f.Type)
	case !wholeELF(image, f):
		return errCutOff
	case f.Type == elf.ET_DYN && !isPIE(image, f):
		return errors.New("it is a shared library")
	case !slices.ContainsFunc(f.Progs, func(p *elf.Prog) bool { return startsIn(f, p) }):
		return errors.New("its entry point is not in its code")
	}
	return nil
}

func wholeELF(image []byte, f *elf.File) bool {
	for _, p := range f.Progs {
		if !holds(image, p.Off, p.Filesz) {
			return false
		}
	}
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOBITS && s.Type != elf.SHT_NULL && !holds(image, s.Offset, s.FileSize) {
			return false
		}
	}
	return true
}

func startsIn(f *elf.File, p *elf.Prog) bool {
	return p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0 && f.Entry >= p.Vaddr && f.Entry-p.Vaddr < p.Filesz
}

// isPIE tells a position-independent executable from a shared library, which
// has the same type. Linkers flag one. Older ones did not, but their output
// names an interpreter and, unlike the C library, has no soname. The segments
// are read, not the sections, because an executable may be stripped of those.
func isPIE(image []byte, f *elf.File) bool {
	const entrySize = 16
	interpreter, soname := false, false
	for _, p := range f.Progs {
		interpreter = interpreter || p.Type == elf.PT_INTERP
		if p.Type != elf.PT_DYNAMIC || p.Filesz == 0 {
			continue
		}
		for rest := image[p.Off:][:p.Filesz]; len(rest) >= entrySize; rest = rest[entrySize:] {
			tag, value := elf.DynTag(binary.LittleEndian.Uint64(rest)), elf.DynFlag1(binary.LittleEndian.Uint64(rest[8:]))
			if tag == elf.DT_FLAGS_1 && value&elf.DF_1_PIE != 0 {
				return true
			}
			soname = soname || tag == elf.DT_SONAME
		}
	}
	return interpreter && !soname
}
