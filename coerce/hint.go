package coerce

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/decimal"
	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

func (vd *validator) formatAmbiguityHint(candidates coercionCandidates) string {
	return "It is ambiguous: it could mean " + vd.FormatPreview(candidates.first) + " or " + vd.FormatPreview(candidates.second) + ". Send the one that you mean."
}

// formatTypeHint returns the hint for a value whose type s does not allow.
func (vd *validator) formatTypeHint(s *compiledSchema, v *jsontape.Value) string {
	if s.forbidden {
		return "Remove it."
	}
	if candidates := vd.findTypeCandidates(s, v); candidates.second != nil {
		return vd.formatAmbiguityHint(candidates)
	}
	switch targetTypes := s.targetTypes &^ jsontape.NullType; {
	case vd.isEmptyValue(v):
		return "Send a value that is neither empty nor null."
	case len(s.enums) > 0:
		return vd.formatEnumHint(s, v)
	case targetTypes&^jsontape.NumberTypes == 0 && targetTypes != 0:
		return vd.formatNumberHint(targetTypes, v)
	case targetTypes == jsontape.BooleanType:
		return "Send true or false."
	case targetTypes == jsontape.StringType && s.string.hasDateFormat():
		return "Send a calendar date as a string, not a number of seconds."
	case targetTypes&jsontape.StringType != 0 && s.findFormatExample() != "":
		return "Send a string in the format " + s.string.format + ", such as " + jsontape.QuotePreview(s.findFormatExample()) + "."
	case targetTypes == jsontape.StringType:
		return vd.formatStringHint(v)
	case targetTypes == jsontape.ArrayType:
		return vd.formatArrayHint(s, v)
	case targetTypes == jsontape.ObjectType:
		return vd.formatObjectHint(v)
	}
	return "Send a value of one of these types."
}

// formatViolationHint returns the complete hint for a value of an allowed type.
func (vd *validator) formatViolationHint(s *compiledSchema, v *jsontape.Value, violation violationHint) string {
	if violation != enumViolation {
		return vd.formatDateHint(s, v) + string(violation)
	}
	if candidates := vd.findTypeCandidates(s, v); candidates.second != nil {
		return vd.formatAmbiguityHint(candidates)
	}
	return vd.formatEnumHint(s, v)
}

// formatStringHint does not advise quotes for a container, because the backend would take its JSON as the text.
func (vd *validator) formatStringHint(v *jsontape.Value) string {
	switch v.Kind {
	case jsontape.ArrayType:
		return `Send one string, not an array; if its description asks for a list, join the items, as in "a,b".`
	case jsontape.ObjectType:
		return "Send the text itself, not an object that contains it or other arguments."
	default:
		return "Send a string in double quotes."
	}
}

func (vd *validator) formatObjectHint(v *jsontape.Value) string {
	if hint := vd.formatDecodeHint(v); hint != "" {
		return hint + " Send a JSON object, not a string."
	}
	return "Send a JSON object in curly braces."
}

// formatDecodeHint explains why a string that starts like an object or array cannot be decoded, or returns "".
func (vd *validator) formatDecodeHint(v *jsontape.Value) string {
	if v.Kind != jsontape.StringType || vd.GetLeadingByte(v) == '(' {
		return ""
	}
	if _, err := vd.decodeContainer(v); err != nil && !errors.Is(err, errNotContainer) {
		return formatSyntaxHint(err)
	}
	return ""
}

func (vd *validator) formatEnumHint(s *compiledSchema, v *jsontape.Value) string {
	if v.Kind == jsontape.StringType {
		if names := SuggestNames(vd.GetString(v), s.enums[0].strings); len(names) > 0 && names[0] != vd.GetString(v) {
			return "It must match exactly; did you mean " + jsontape.QuotePreview(names[0]) + "?"
		}
	}
	return "Send an exact match of an allowed value."
}

// formatNumberHint explains why v cannot be converted to a number.
func (vd *validator) formatNumberHint(targetTypes jsontape.TypeSet, v *jsontape.Value) string {
	text := vd.GetScalarText(v)
	n, ok := decimal.ParseLiteral(text)
	switch {
	case ok && (len(text) > decimal.MaxLength || n.ToDecimal().IsTooLong()):
		return formatSyntaxHint(jsontape.ErrNumberSize)
	case targetTypes&jsontape.FractionType != 0:
		return "Send a number in plain digits, with a point for a fraction and no separators or units."
	case ok:
		return "Send an integer; a fraction is not rounded."
	}
	return "Send an integer in plain digits, with no separators or units."
}

// formatArrayHint explains why v cannot be converted to an array.
func (vd *validator) formatArrayHint(s *compiledSchema, v *jsontape.Value) string {
	if v.Kind == jsontape.StringType {
		if _, err := vd.decodeContainer(v); err != nil && vd.GetLeadingByte(v) == '[' {
			return formatSyntaxHint(err) + " Send a JSON array, not a string."
		}
		if slices.Contains(vd.GetStringBytes(v), ',') && !s.array.getItemSchema(0).allBranchesMatch(excludesCommas) {
			return `The commas could separate items or be part of one; send a JSON array, such as ["a", "b"] or ["a,b"].`
		}
	}
	return "Send a JSON array in square brackets."
}

// formatDateHint explains why the date v cannot be repaired, or returns "".
func (vd *validator) formatDateHint(s *compiledSchema, v *jsontape.Value) string {
	if v.Kind != jsontape.StringType || !s.string.hasDateFormat() {
		return ""
	}
	if _, _, err := rewriteDate(string(vd.GetScalarText(v)), s.string.format); err != nil {
		return "It " + err.Error() + ". "
	}
	return ""
}

// formatSyntaxHint returns the hint for a parse error.
func formatSyntaxHint(cause error) string {
	syntax, isSyntaxError := errors.AsType[*jsontext.SyntacticError](cause)
	name, isDuplicate := errors.AsType[jsontape.DuplicateNameError](cause)
	switch {
	case jsontape.IsLimitError(cause):
		return "It exceeds a limit: " + cause.Error() + "."
	case errors.Is(cause, io.ErrUnexpectedEOF), errors.Is(cause, io.EOF):
		return "The JSON is truncated; send all of it."
	case isDuplicate:
		return "The property " + jsontape.QuotePreview(string(name)) + " appears twice; send it once."
	case isSyntaxError:
		return fmt.Sprintf("The JSON is malformed at byte %d (%v); send well-formed JSON.", syntax.ByteOffset, syntax.Err)
	}
	return "The JSON is malformed (" + cause.Error() + "); send one well-formed value."
}
