// Package triple names the machines that a catalog has native binaries for.
package triple

import (
	"runtime"
	"strings"
)

// The systems, as "uname -s" prints them.
const (
	Darwin = "Darwin"
	Linux  = "Linux"
)

// All lists the triples in byte order.
var All = []string{"aarch64-apple-darwin", "aarch64-unknown-linux-gnu", "x86_64-apple-darwin", "x86_64-unknown-linux-gnu"}

// Host returns this machine's triple.
func Host() string {
	cpu := "x86_64"
	if runtime.GOARCH == "arm64" {
		cpu = "aarch64"
	}
	if runtime.GOOS == "darwin" {
		return cpu + "-apple-darwin"
	}
	return cpu + "-unknown-linux-gnu"
}

// OS returns a triple's system.
func OS(triple string) string {
	if strings.HasSuffix(triple, "-darwin") {
		return Darwin
	}
	return Linux
}
