package cli

import "testing"

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"2G": 2 << 30, "1.5g": 3 << 29, "500MB": 500 << 20, "64 KiB": 64 << 10, "1T": 1 << 40, "4096": 4096, "0": 0,
		"": -1, "G": -1, "-1": -1, "2X": -1, "NaN": -1, "inf": -1, "1e30": -1, "2GG": -1,
	} {
		if got, err := parseSize(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%q gives %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestParseArch(t *testing.T) {
	for text, want := range map[string]bool{
		"sm_75": true, "sm_90a": true, "sm_121": true, "sm_100f": true,
		"sm_8": false, "sm_1000": false, "sm_86b": false, "SM_86": false, "sm_86\n": false, "compute_86": false,
	} {
		if _, err := parseArch(text); (err == nil) != want {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestFlagBeatsEnvironment(t *testing.T) {
	t.Setenv("MESH_STRICT", "1")
	t.Setenv("MESH_EXPLAIN", "1")
	t.Setenv("MESH_JOBS", "3")
	line, err := parse([]string{"a", "-strict=false", "-j", "5", "b", "--", "-c"})
	o := new(environment).options(line, ".")
	if err != nil || o.Strict || !o.Explain || o.Jobs != 5 || len(line.names) != 3 || line.names[2] != "-c" {
		t.Errorf("got %v, %+v and the names %q", err, o, line.names)
	}
}
