package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

var compilerMessage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(.+?):(\d+):\d+: (?:fatal )?(error|warning): (.*)$`)
})

// annotations returns the workflow commands that put d on its source line in
// GitHub Actions. A compiler's output gives one for each of its messages.
func (r *Reporter) annotations(d diag.Diagnostic) string {
	if r.config.Annotate == nil {
		return ""
	}
	var b strings.Builder
	for _, m := range compilerMessage().FindAllStringSubmatch(d.Output, -1) {
		number, _ := strconv.Atoi(m[2])
		b.WriteString(r.annotation(diag.Severity(m[3]), diag.Place{File: m[1], Line: number}, m[4]))
	}
	if b.Len() > 0 || d.Severity != diag.Error && d.Severity != diag.Warning {
		return b.String()
	}
	message := strings.Join(append([]string{d.Message}, d.Details...), "\n") + "\n" + d.Output
	if d.Fix != "" {
		message += "fix: " + d.Fix
	}
	return r.annotation(d.Severity, d.Place, message)
}

func (r *Reporter) annotation(severity diag.Severity, at diag.Place, message string) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer(":", "%3A", ",", "%2C")
	where := ""
	if at.File != "" {
		where = " file=" + property.Replace(data.Replace(r.config.Annotate(at.File)))
	}
	if at.Line > 0 {
		where += fmt.Sprintf(",line=%d", at.Line)
	}
	return line(fmt.Sprintf("::%s%s::%s", severity, where, data.Replace(strings.TrimSpace(message)))) + "\n"
}
