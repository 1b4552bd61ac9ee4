package manifest

import "testing"

func TestNearMissesAreIgnoredWithAWarning(t *testing.T) {
	for right, misses := range map[string][]string{
		"# build-os: Darwin": {
			"#build-os:darwin", "# Build-OS: Darwin", "#  build-os: Darwin", "#\tbuild-os: Darwin", "## build-os: Darwin",
			"  # build-os: Darwin", "nice = 1 # build-os: Darwin", "# build-os : Darwin", "# build_os: macOS",
			"# build os: Darwin", "# buildos: Darwin", `# build-os = "Darwin"`, "# build-os Darwin",
			"# biuld-os: Darwin", "# build–os: Darwin", "#\u00a0build-os: Darwin",
		},
		"# hash-also: x y": {
			"# hash_also: x y", "#hash-also: x y", "# HASH-ALSO: x y", "\t# hash-also: x y", "# hash-also x y", "# hash-aslo: x y",
		},
	} {
		for _, miss := range misses {
			t.Run(miss, func(t *testing.T) {
				m, list := parse(t, head+native+miss)
				wantOne(t, list, "warning 4: this comment is ignored: the directive is spelled `"+right+"`")
				if m.BuildOS != "" || m.HashAlso != nil {
					t.Errorf("it took effect: %+v", m)
				}
			})
		}
	}
}

func TestDoubtfulDirectives(t *testing.T) {
	const never = " is not a name that `uname -s` prints, so no machine builds the binary | write "
	for _, c := range []struct{ text, system, want string }{
		{"# build-os: darwin", "darwin", `warning 4: build-os "darwin"` + never + "`# build-os: Darwin`"},
		{"# build-os: macOS", "macOS", `warning 4: build-os "macOS"` + never + "`# build-os: Darwin`"},
		{"# build-os: Linux # only", "Linux # only", `warning 4: build-os "Linux # only"` + never + "`# build-os: Linux`"},
		{"# build-os:", "", "warning 4: build-os has no value"},
		{"# hash-also: ", "", "warning 4: hash-also has no value"},
		{"# build-os: Linux\n# build-os: Darwin", "Linux", "warning 5: repeated build-os: only the one on line 4 counts"},
	} {
		m, list := parse(t, head+native+c.text)
		wantOne(t, list, c.want)
		if m.BuildOS != c.system {
			t.Errorf("%s: BuildOS = %q", c.text, m.BuildOS)
		}
	}
}

func TestSoundCommentsRaiseNothing(t *testing.T) {
	for text, system := range map[string]string{
		"# build-os:Darwin": "Darwin", "# build-os:   Linux  ": "Linux", "# build-os: FreeBSD": "FreeBSD",
		"# build: with care": "", "# builds on Linux and Darwin": "", "# build-id: 7": "", "# hash-algo: sha256": "",
		"# hashes: 12": "", "# see build-os: in the manual": "", "#": "",
	} {
		if m, list := parse(t, head+native+text); list != nil || m.BuildOS != system {
			t.Errorf("%s: BuildOS = %q, %v", text, m.BuildOS, list)
		}
	}
}

func TestDirectivesStandOnlyInComments(t *testing.T) {
	m, list := parse(t, head+"arg = \"\"\"\n# build-os: Darwin\"\"\"\nreads = [\n# hash-also: x\n]")
	wantOne(t, list, "note 3: ")
	if m.BuildOS != "" || len(m.HashAlso) != 1 || m.HashAlso[0] != (Dir{"x", 6}) {
		t.Errorf("got %+v", m)
	}
}
