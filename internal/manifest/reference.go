package manifest

import (
	"fmt"
	"strings"
)

// Reference gives a Markdown table of every key, made from the rules that Parse
// applies.
func Reference() string {
	var b strings.Builder
	b.WriteString("| Key | Value | Default | Presence | Meaning |\n|---|---|---|---|---|\n")
	for i := range keys {
		k := &keys[i]
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s | %s |\n", k.name, k.shape, k.fallback, k.presence(), k.about)
	}
	return b.String()
}

// presence says when k may, or must, be in a manifest.
func (k *key) presence() string {
	switch conditional := k.only.key != ""; {
	case k.required && conditional:
		return fmt.Sprintf("required with %s, and only then", k.only)
	case k.required:
		return "required"
	case conditional:
		return fmt.Sprintf("only with %s", k.only)
	default:
		return ""
	}
}
