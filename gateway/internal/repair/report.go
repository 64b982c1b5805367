package repair

import (
	"fmt"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

const (
	maxNotes       = 10
	maxMetaRepairs = 50
)

// FormatNotes returns a line for each of the first repairs that change the meaning, and a count of the rest.
func FormatNotes(repairs []coerce.Repair) []string {
	var notes []string
	count := 0
	for _, repair := range repairs {
		if repair.ChangesMeaning() {
			if count++; count <= maxNotes {
				notes = append(notes, repair.String())
			}
		}
	}
	if count > maxNotes {
		notes = append(notes, fmt.Sprintf("%d more values were changed in such ways.", count-maxNotes))
	}
	return notes
}

// BuildMeta returns the _meta members that list the first repairs and count all of them.
// Clients do not show _meta to the model.
func BuildMeta(repairs []coerce.Repair) map[string]any {
	return map[string]any{"gateway/repairs": repairs[:min(len(repairs), maxMetaRepairs)], "gateway/repairCount": len(repairs)}
}
