package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"
)

// TestScripts runs testdata/script. A script starts in $WORK/ws, which holds the
// base workspace under the script's own files, with a cache that has built the base.
func TestScripts(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("the scripts expect Linux's triples and tools")
	}
	doctor := baseSite(t).build("-target", "doctor").stdout.String()
	_, clang, _ := strings.Cut(doctor, "clang:")
	clang, err := filepath.EvalSymlinks(strings.TrimSuffix(strings.Fields(clang)[0], ","))
	must(t, err)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(repository, "testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, baseEnv()...)
			env.Vars = append(env.Vars, "PATH="+filepath.Dir(installed)+":"+os.Getenv("PATH"), "MESH_CACHE_DIR="+env.WorkDir+"/cache",
				"TRIPLE="+hostTriple(), "LLVM="+filepath.Dir(clang), "OUT=out/programs", "BINARY="+installed)
			env.Cd, env.Values[savedKey{}] = filepath.Join(env.WorkDir, "ws"), map[string]listing{}
			return errors.Join(underlay(filepath.Join(shared, "base"), env.Cd), os.CopyFS(filepath.Join(env.WorkDir, "cache"), os.DirFS(warmCache)))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"mbp": cmdMBP, "replace": cmdReplace, "append": cmdAppend, "answers": cmdAnswers, "clean-equal": cmdCleanEqual,
			"save": cmdSave, "same": cmdSame, "restore": cmdRestore, "settle": cmdSettle, "fakellvm": cmdFakeLLVM,
		},
	})
}

// underlay copies the sources under from that are not yet under to.
func underlay(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, e fs.DirEntry, err error) error {
		switch _, absent := os.Lstat(filepath.Join(to, name)); {
		case name == "out":
			return fs.SkipDir
		case err != nil || absent == nil:
			return err
		case e.IsDir():
			return os.Mkdir(filepath.Join(to, name), 0o777)
		}
		text, err := os.ReadFile(filepath.Join(from, name))
		return errors.Join(err, os.WriteFile(filepath.Join(to, name), text, 0o666))
	})
}

// mbp [NAME=VALUE...] [exit=N] ARGS... runs the binary. "! mbp" wants exit status 1.
func cmdMBP(ts *testscript.TestScript, neg bool, args []string) {
	want, env := map[bool]int{true: 1}[neg], []string{}
	for ; len(args) > 0 && strings.Contains(args[0], "=") && args[0][0] != '-'; args = args[1:] {
		if status, ok := strings.CutPrefix(args[0], "exit="); ok {
			want, _ = strconv.Atoi(status)
		} else {
			env = append(env, args[0])
		}
	}
	got := 0
	if err := ts.Exec("env", append(append(env, installed), args...)...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

// unescape reads Go's escapes, such as \n, in an argument.
func unescape(ts *testscript.TestScript, text string) string {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
	ts.Check(err)
	return text
}

// replace FILE OLD NEW edits a file in place.
func cmdReplace(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(replaceInFile(ts.MkAbs(args[0]), unescape(ts, args[1]), unescape(ts, args[2])))
}

// append FILE TEXT adds a line to a file, which it makes if need be.
func cmdAppend(ts *testscript.TestScript, _ bool, args []string) {
	file := ts.MkAbs(unescape(ts, args[0]))
	old, _ := os.ReadFile(file)
	ts.Check(errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, append(old, unescape(ts, args[1])+"\n"...), 0o666)))
}

// restore FILE... puts files of the base workspace back.
func cmdRestore(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		text, err := os.ReadFile(filepath.Join(shared, "base", name))
		ts.Check(errors.Join(err, os.RemoveAll(ts.MkAbs(name)), os.WriteFile(ts.MkAbs(name), text, 0o666)))
	}
}

// answers ENTRY N runs an entry's wasm image or binary on 1, and wants N.
func cmdAnswers(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(filepath.Join(ts.Getenv("OUT"), args[0]))
	var got string
	if image, err := os.ReadFile(filepath.Join(dir, args[0]+".wasm")); err == nil {
		n, err := callTask(image, 1)
		ts.Check(err)
		got = fmt.Sprint(n)
	} else {
		out, err := exec.Command(filepath.Join(dir, hostTriple(), args[0])).Output()
		ts.Check(err)
		got = strings.TrimSpace(string(out))
	}
	if got != args[1] {
		ts.Fatalf("%s answers %s, want %s", args[0], got, args[1])
	}
}

// clean-equal wants the catalog to be what a build from nothing gives.
func cmdCleanEqual(ts *testscript.TestScript, _ bool, _ []string) {
	dir, err := os.MkdirTemp(ts.Getenv("WORK"), "clean")
	ts.Check(err)
	cmdMBP(ts, false, []string{"MESH_CACHE_DIR=" + dir + "/cache", "MESH_PROGRAMS_OUT=" + dir + "/out"})
	want, err1 := list(dir + "/out")
	got, err2 := list(ts.MkAbs(ts.Getenv("OUT")))
	ts.Check(errors.Join(err1, err2))
	if diff := cmp.Diff(want, got); diff != "" {
		ts.Fatalf("the catalog is not a clean build's:\n%s", diff)
	}
}

type savedKey struct{}

// stamped lists a folder with each file's inode and ctime, so that it shows any write.
func stamped(ts *testscript.TestScript, dir string) listing {
	found, err := list(ts.MkAbs(dir))
	ts.Check(err)
	for name := range found {
		var st unix.Stat_t
		ts.Check(unix.Lstat(ts.MkAbs(filepath.Join(dir, name)), &st))
		found[name] += fmt.Sprint(" ", st.Ino, st.Ctim)
	}
	return found
}

// save DIR notes a folder's state, for same.
func cmdSave(ts *testscript.TestScript, _ bool, args []string) {
	ts.Value(savedKey{}).(map[string]listing)[args[0]] = stamped(ts, args[0])
}

// same DIR wants nothing in a folder to have been written since save.
func cmdSame(ts *testscript.TestScript, neg bool, args []string) {
	saved := ts.Value(savedKey{}).(map[string]listing)[args[0]]
	if diff := cmp.Diff(saved, stamped(ts, args[0])); len(saved) == 0 || (diff != "") != neg {
		ts.Fatalf("%s held %d files, and differs by:\n%s", args[0], len(saved), diff)
	}
}

// settle builds until the next run is a replay that trusts every time stamp: the
// shortest path, and the most easily stale.
func cmdSettle(ts *testscript.TestScript, _ bool, args []string) {
	time.Sleep(40 * time.Millisecond)
	cmdMBP(ts, false, args)
	time.Sleep(40 * time.Millisecond)
	cmdMBP(ts, false, args)
}

// fakellvm DIR [HOOK] makes an installation of wrappers around the real LLVM. Each
// adds its name and arguments to DIR/log; clang first runs the shell text HOOK.
func cmdFakeLLVM(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(dir, 0o777))
	for _, tool := range []string{"clang", "llvm-link", "opt", "llc", "wasm-ld", "ld.lld"} {
		hook := ""
		if tool == "clang" && len(args) > 1 {
			hook = args[1]
		}
		ts.Check(writeExecutable(filepath.Join(dir, tool),
			fmt.Sprintf("#!/bin/sh\necho %[1]s \"$@\" >> %[2]s/log\nreal=%[3]s/%[1]s\n%[4]s\nexec $real \"$@\"\n", tool, dir, ts.Getenv("LLVM"), hook)))
	}
}
