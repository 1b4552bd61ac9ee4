package native

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const (
	linuxX86  = "x86_64-unknown-linux-gnu"
	linuxARM  = "aarch64-unknown-linux-gnu"
	darwinX86 = "x86_64-apple-darwin"
	darwinARM = "aarch64-apple-darwin"
)

func pack[T any](order binary.ByteOrder, v T) []byte {
	b, err := binary.Append(nil, order, v)
	if err != nil {
		panic(err)
	}
	return b
}

// An elfFile is the least ELF file with the traits that Check looks at.
type elfFile struct {
	typ         elf.Type
	machine     elf.Machine
	system      elf.OSABI
	interpreter bool
	dynamic     elf.Dyn64
	noEntry     bool
}

func (f elfFile) bytes() []byte {
	const headerSize, progSize, progCount, dynSize, base = 64, 56, 3, 16, 0x400000
	const dynamicAt = headerSize + progCount*progSize
	h := elf.Header64{
		Type: uint16(f.typ), Machine: uint16(f.machine), Version: 1, Entry: base + headerSize,
		Phoff: headerSize, Ehsize: headerSize, Phentsize: progSize, Phnum: progCount,
	}
	copy(h.Ident[:], append([]byte(elf.ELFMAG), byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), 1, byte(f.system)))
	if f.noEntry {
		h.Entry = 0
	}
	progs := [progCount]elf.Prog64{
		{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_X), Vaddr: base, Filesz: dynamicAt + dynSize},
		{Type: uint32(elf.PT_DYNAMIC), Off: dynamicAt, Filesz: dynSize},
	}
	if f.interpreter {
		progs[2].Type = uint32(elf.PT_INTERP)
	}
	return slices.Concat(pack(binary.LittleEndian, h), pack(binary.LittleEndian, progs), pack(binary.LittleEndian, f.dynamic))
}

func machO(typ macho.Type, cpu macho.Cpu) []byte {
	const headerSize, segmentSize, codeSize = 32, 72, 16
	text := macho.Segment64{Cmd: macho.LoadCmdSegment64, Len: segmentSize, Filesz: headerSize + segmentSize + codeSize}
	copy(text.Name[:], "__TEXT")
	h := macho.FileHeader{Magic: macho.Magic64, Cpu: cpu, Type: typ, Ncmd: 1, Cmdsz: segmentSize}
	return slices.Concat(pack(binary.LittleEndian, h), make([]byte, 4), pack(binary.LittleEndian, text), make([]byte, codeSize))
}

func universal(typ macho.Type, cpus ...macho.Cpu) []byte {
	head := pack(binary.BigEndian, []uint32{macho.MagicFat, uint32(len(cpus))})
	var parts []byte
	for _, cpu := range cpus {
		part := machO(typ, cpu)
		offset := 8 + 20*len(cpus) + len(parts)
		head = append(head, pack(binary.BigEndian, macho.FatArchHeader{Cpu: cpu, Offset: uint32(offset), Size: uint32(len(part))})...)
		parts = append(parts, part...)
	}
	return append(head, parts...)
}

var (
	pieFlag = elf.Dyn64{Tag: int64(elf.DT_FLAGS_1), Val: uint64(elf.DF_1_PIE | elf.DF_1_NOW)}
	soname  = elf.Dyn64{Tag: int64(elf.DT_SONAME)}
)

var cases = []struct {
	name   string
	image  []byte
	triple string
	want   string // the end of the error, or "" for none
}{
	{"static", elfFile{typ: elf.ET_EXEC, machine: elf.EM_X86_64}.bytes(), linuxX86, ""},
	{"static PIE", elfFile{typ: elf.ET_DYN, machine: elf.EM_AARCH64, dynamic: pieFlag}.bytes(), linuxARM, ""},
	{"unflagged PIE", elfFile{typ: elf.ET_DYN, machine: elf.EM_X86_64, interpreter: true}.bytes(), linuxX86, ""},
	{"Mach-O", machO(macho.TypeExec, macho.CpuArm64), darwinARM, ""},
	{"universal", universal(macho.TypeExec, macho.CpuAmd64, macho.CpuArm64), darwinX86, ""},

	{"library", elfFile{typ: elf.ET_DYN, machine: elf.EM_X86_64}.bytes(), linuxX86, "it is a shared library"},
	{"library that runs", elfFile{typ: elf.ET_DYN, machine: elf.EM_X86_64, interpreter: true, dynamic: soname}.bytes(), linuxX86, "it is a shared library"},
	{"object", elfFile{typ: elf.ET_REL, machine: elf.EM_X86_64}.bytes(), linuxX86, "it is an object file"},
	{"core dump", elfFile{typ: elf.ET_CORE, machine: elf.EM_X86_64}.bytes(), linuxX86, "its type is ET_CORE"},
	{"other machine", elfFile{typ: elf.ET_EXEC, machine: elf.EM_AARCH64}.bytes(), linuxX86, "it is for the machine aarch64"},
	{"other system", elfFile{typ: elf.ET_EXEC, machine: elf.EM_X86_64, system: elf.ELFOSABI_FREEBSD}.bytes(), linuxX86, "(ELFOSABI_FREEBSD)"},
	{"no entry point", elfFile{typ: elf.ET_EXEC, machine: elf.EM_X86_64, noEntry: true}.bytes(), linuxX86, "its entry point is not in its code"},
	{"ELF for Darwin", elfFile{typ: elf.ET_EXEC, machine: elf.EM_X86_64}.bytes(), darwinX86, "it is ELF, not Mach-O"},
	{"Mach-O for Linux", machO(macho.TypeExec, macho.CpuAmd64), linuxX86, "it is Mach-O, not ELF"},
	{"Mach-O library", machO(macho.TypeDylib, macho.CpuArm64), darwinARM, "it is a shared library"},
	{"Mach-O object", machO(macho.TypeObj, macho.CpuArm64), darwinARM, "it is an object file"},
	{"Mach-O for another machine", machO(macho.TypeExec, macho.CpuAmd64), darwinARM, "it is for the machine x86_64"},
	{"universal library", universal(macho.TypeDylib, macho.CpuArm64), darwinARM, "it is a shared library"},
	{"universal for others", universal(macho.TypeExec, macho.CpuAmd64, macho.CpuPpc64), darwinARM, "for x86_64 and ppc64 only"},
	{"script", []byte("#!/bin/sh\n"), linuxX86, "it is neither ELF nor Mach-O"},
	{"empty", nil, linuxX86, "not an executable for x86_64-unknown-linux-gnu: it is empty"},
	{"unknown triple", machO(macho.TypeExec, macho.CpuArm64), "arm64-apple-darwin", "then -unknown-linux-gnu or -apple-darwin"},
}

func TestCheck(t *testing.T) {
	for _, c := range cases {
		err := Check(c.image, c.triple)
		if (err == nil) != (c.want == "") || err != nil && !strings.HasSuffix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestEveryPrefixIsRefused(t *testing.T) {
	for _, c := range cases {
		for n := range len(c.image) {
			if Check(c.image[:n], c.triple) == nil {
				t.Errorf("%s: accepted the first %d of %d bytes", c.name, n, len(c.image))
			}
		}
	}
}

func TestRealExecutable(t *testing.T) {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	image, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	host := strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64", "linux", "unknown-linux-gnu", "darwin", "apple-darwin").
		Replace(runtime.GOARCH + "-" + runtime.GOOS)
	for triple := range platforms {
		if err := Check(image, triple); (err == nil) != (triple == host) {
			t.Errorf("this test's binary, as %s: %v", triple, err)
		}
	}
	if Check(image[:len(image)/2], host) == nil {
		t.Error("accepted half of this test's binary")
	}
}

func FuzzCheck(f *testing.F) {
	for _, c := range cases {
		f.Add(c.image)
	}
	f.Fuzz(func(t *testing.T, image []byte) {
		if bytes.HasPrefix(image, []byte(elf.ELFMAG)) && Check(image, linuxX86) == nil && Check(image, linuxARM) == nil {
			t.Error("accepted for both machines")
		}
		if Check(image, darwinARM) == nil && Check(image, linuxARM) == nil {
			t.Error("accepted in both formats")
		}
	})
}
