package report

import (
	"encoding/json"
	"fmt"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// jsonVersion rises only if a field is removed, or changes its meaning.
const jsonVersion = 1

// An event is what a JSON line holds after its version and type.
type event interface {
	diag.Diagnostic | Log | stepEvent | Result | summaryEvent | Checked | Program | Finding
}

// emit writes an event as a JSON line, if those are on. The caller holds r.mu.
func emit[E event](r *Reporter, kind string, e E) {
	if r.config.JSON {
		fields, _ := json.Marshal(e) // these types always marshal
		r.stdout(fmt.Sprintf(`{"version":%d,"type":%q,%s`+"\n", jsonVersion, kind, fields[1:]))
	}
}
