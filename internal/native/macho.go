package native

import (
	"bytes"
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

func isUniversal(image []byte) bool {
	return len(image) >= 4 && binary.BigEndian.Uint32(image) == macho.MagicFat
}

func isMachO(image []byte) bool {
	if len(image) < 4 {
		return false
	}
	magic := binary.LittleEndian.Uint32(image)
	return magic == macho.Magic64 || magic == macho.Magic32 || isUniversal(image)
}

func checkMachO(image []byte, cpu macho.Cpu) (err error) {
	if isUniversal(image) {
		if image, err = partFor(image, cpu); err != nil {
			return err
		}
	}
	f, err := macho.NewFile(bytes.NewReader(image))
	if err != nil {
		return unreadable(err)
	}
	switch {
	case f.Cpu != cpu:
		return fmt.Errorf("it is for the machine %s", cpuName(f.Cpu))
	case f.Magic != macho.Magic64:
		return errors.New("it is not 64-bit")
	case f.Type == macho.TypeObj:
		return errors.New("it is an object file")
	case f.Type == macho.TypeDylib || f.Type == macho.TypeBundle:
		return errors.New("it is a shared library")
	case f.Type != macho.TypeExec:
		return fmt.Errorf("its type is %v", f.Type)
	}
	for _, load := range f.Loads {
		if s, ok := load.(*macho.Segment); ok && !holds(image, s.Offset, s.Filesz) {
			return errCutOff
		}
	}
	if f.Segment("__TEXT") == nil {
		return errors.New("it has no code")
	}
	return nil
}

// partFor gives the part of a universal binary that runs on cpu.
func partFor(image []byte, cpu macho.Cpu) ([]byte, error) {
	fat, err := macho.NewFatFile(bytes.NewReader(image))
	if err != nil {
		return nil, unreadable(err)
	}
	var part []byte
	var names []string
	for _, arch := range fat.Arches {
		if !holds(image, uint64(arch.Offset), uint64(arch.Size)) {
			return nil, errCutOff
		}
		if arch.Cpu == cpu {
			part = image[arch.Offset:][:arch.Size]
		}
		names = append(names, cpuName(arch.Cpu))
	}
	if part == nil {
		return nil, fmt.Errorf("it is a universal binary for %s only", strings.Join(names, " and "))
	}
	return part, nil
}

// cpuName names a machine as triples do.
func cpuName(cpu macho.Cpu) string {
	switch cpu {
	case macho.CpuAmd64:
		return "x86_64"
	case macho.CpuArm64:
		return "aarch64"
	default:
		return strings.ToLower(strings.TrimPrefix(cpu.String(), "Cpu"))
	}
}
