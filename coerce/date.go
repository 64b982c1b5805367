package coerce

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/datetime"
	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

const (
	formatDate     = "date"
	formatDateTime = "date-time"
)

func (r *stringRules) hasDateFormat() bool {
	return r.format == formatDate || r.format == formatDateTime
}

// repairDate rewrites the string v in the format of s. It returns v if that is not a date format or v is ambiguous.
func (vd *validator) repairDate(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	if !s.string.hasDateFormat() {
		return v
	}
	text, edit, err := rewriteDate(string(vd.GetScalarText(v)), s.string.format)
	if err != nil || text == string(vd.GetStringBytes(v)) {
		return v
	}
	if edit == editTimeAdded && vd.schema.options.LocalMidnight {
		text, edit = strings.TrimSuffix(text, "Z"), editLocalTimeAdded
	}
	repaired := vd.ReplaceWithString(v, edit, []byte(text))
	if vd.checkLocalKeywords(s, repaired) == invalid {
		return v
	}
	return repaired
}

// rewriteDate converts text to RFC 3339. It never converts a time to another zone.
func rewriteDate(text, format string) (string, jsontape.EditSet, error) {
	parsed, err := datetime.Parse(text)
	switch {
	case err != nil:
		return "", 0, err
	case format == formatDate && parsed.TimeOfDay == "":
		return parsed.Date, editDate, nil
	case format == formatDate && strings.Trim(parsed.TimeOfDay, "0:.") == "":
		return parsed.Date, editTimeRemoved, nil
	case format == formatDate:
		return parsed.Date, editTimeRemoved | editTimeOfDayLost, nil
	case parsed.TimeOfDay == "":
		return parsed.Date + "T00:00:00Z", editTimeAdded, nil
	case parsed.UnknownZone:
		return "", 0, datetime.ErrZoneName
	}
	timestamp := parsed.Date + "T" + parsed.TimeOfDay + parsed.Zone
	if !datetime.IsDateTime([]byte(timestamp)) {
		return "", 0, datetime.ErrNoSuchTime
	}
	return timestamp, editDate, nil
}

// addExamples records the strings of "default", "example" or "examples" that can be dates.
func (m *schemaMerger) addExamples(n *schemaNode, v *jsontape.Value) {
	for _, text := range append(listStrings(n, v), n.GetString(v)) {
		if len(text) <= datetime.MaxBytes && strings.ContainsAny(text, "0123456789") {
			m.target.string.examples = append(m.target.string.examples, text)
		}
	}
}

// matchesUnionExample reports whether v has the layout of an example beside a union with a date branch (a nullable date).
func (vd *validator) matchesUnionExample(s *compiledSchema, v *jsontape.Value) bool {
	return len(s.string.examples) > 0 && len(s.unions) > 0 && v.Kind == jsontape.StringType &&
		s.hasAlternative(func(branch *compiledSchema) bool { return branch.string.checksDate }) &&
		datetime.MatchesExampleLayout(vd.GetStringBytes(v), s.string.examples)
}

func (r *stringRules) findDateViolation(text []byte) violationHint {
	switch {
	case r.format == formatDate && datetime.IsDate(text), r.format == formatDateTime && datetime.IsDateTime(text),
		datetime.MatchesExampleLayout(text, r.examples):
		return ""
	case r.format == formatDate:
		return "Write the date as YYYY-MM-DD."
	}
	return "Write it as YYYY-MM-DDThh:mm:ssZ, or with an offset such as +02:00 for the Z."
}
