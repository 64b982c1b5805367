package serialize

import (
	"bytes"
	"errors"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
)

// ErrEmptyFilter is the value of the public openapi.ErrEmptyFilter.
var ErrEmptyFilter = errors.New("is or contains a null or empty value that would be omitted or read as no filter, so this write could " +
	"affect more data than intended; send a non-empty value, or omit the argument if no filter is meant")

// An OmissionPolicy decides which values a request may omit. The public openapi.Effect implements it.
type OmissionPolicy interface {
	IsRead() bool
	AllowsOmittingNull(isBody bool) bool
	AllowsOmittingEmpty(isBody bool) bool
}

// omissionSet records the kinds of value that serialization drops from an argument.
type omissionSet struct{ hasNull, hasEmpty bool }

// checkOmissions rejects a call if serializing it would drop a value that effect does not allow to be omitted.
func (rb *requestBuilder) checkOmissions() error {
	effect := rb.effect
	if effect.IsRead() {
		return nil
	}
	for i, raw := range rb.values {
		if e := &rb.encoders[i]; raw != nil && e.FixedValue == nil && !rb.findArgumentOmissions(e, raw).areAllowed(effect, e.In == binding.InBody) {
			return NewArgumentError(e.Name, ErrEmptyFilter)
		}
	}
	for _, undeclared := range rb.undeclaredQuery {
		if !formStyle.findOmissions(parseOrZero(undeclared.raw)).areAllowed(effect, false) {
			return NewArgumentError(undeclared.name, ErrEmptyFilter)
		}
	}
	for _, m := range rb.bodyProperties {
		if m.encoder == nil && !rb.findFieldOmissions(m.name, m.raw).areAllowed(effect, true) {
			return NewArgumentError(m.name, ErrEmptyFilter)
		}
	}
	return rb.checkBlankFilters()
}

func (o omissionSet) areAllowed(effect OmissionPolicy, isBody bool) bool {
	return (!o.hasNull || effect.AllowsOmittingNull(isBody)) && (!o.hasEmpty || effect.AllowsOmittingEmpty(isBody))
}

func (o omissionSet) mergeWith(other omissionSet) omissionSet {
	return omissionSet{hasNull: o.hasNull || other.hasNull, hasEmpty: o.hasEmpty || other.hasEmpty}
}

// parseOrZero returns the zero value for malformed JSON, which serialization reports later.
func parseOrZero(raw []byte) Value {
	if v, err := ParseValue(raw); err == nil {
		return v
	}
	return Value{}
}

func (rb *requestBuilder) findArgumentOmissions(e *argumentEncoder, raw []byte) omissionSet {
	switch {
	case e.In != binding.InBody:
		return e.findParameterOmissions(parseOrZero(raw))
	case rb.Body.Kind == mediatype.KindJSON:
		return omissionSet{}
	case rb.Body.IsFlat:
		return rb.findFieldOmissions(e.WireName, raw)
	}
	v := parseOrZero(raw)
	if rb.Body.Kind.IsStructured() && v.isObject() {
		return findFormOmissions(rb.formFields, v)
	}
	return omissionSet{hasNull: v.IsNull()}
}

func (rb *requestBuilder) findFieldOmissions(name string, raw []byte) omissionSet {
	if rb.Body.Kind == mediatype.KindJSON {
		return omissionSet{}
	}
	return rb.formFields[name].findOmissions(parseOrZero(raw))
}

func (e *argumentEncoder) findParameterOmissions(v Value) omissionSet {
	switch {
	case e.Required && v.isObject() && v.isEmpty():
		// The argument cannot be omitted, so {} is the only way to set none of its properties.
		return omissionSet{hasNull: v.hasNullChild}
	case e.formFields != nil && v.isObject():
		return findFormOmissions(e.formFields, v).mergeWith(omissionSet{hasEmpty: v.isEmpty()})
	case (e.isWholeQuery || e.In == binding.InHeader && e.key == "Cookie") && bytes.Equal(v.raw, []byte(`""`)):
		return omissionSet{hasEmpty: true}
	case e.Content != nil:
		return omissionSet{hasNull: v.IsNull()}
	}
	return e.style.findOmissions(v)
}

func findFormOmissions(fields map[string]formField, form Value) omissionSet {
	found := omissionSet{hasNull: form.hasNullChild}
	for _, m := range form.children {
		found = found.mergeWith(fields[m.name].findOmissions(m))
	}
	return found
}

func (f formField) findOmissions(v Value) omissionSet {
	switch {
	case f.style != nil && f.style.name == openapi3.SerializationDeepObject:
		return findNestedOmissions(v, true)
	case f.style != nil:
		return f.style.findOmissions(v)
	case v.isObject() || f.isJSON():
		return omissionSet{hasNull: v.IsNull()}
	}
	return formStyle.findOmissions(v)
}

// findOmissions inspects the levels of v that the style flattens. Deeper levels are encoded as JSON.
func (s parameterStyle) findOmissions(v Value) omissionSet {
	writesPairs := s.name != openapi3.SerializationSimple && s.name != openapi3.SerializationLabel
	if s.name == openapi3.SerializationDeepObject || s.innerDelimiter != 0 || writesPairs && s.explode && v.isObject() {
		return findNestedOmissions(v, false)
	}
	return omissionSet{hasNull: v.IsNull() || v.hasNullChild, hasEmpty: v.isEmpty()}
}

// findNestedOmissions inspects every level of v. With sendsEmptyArray, [] is written as "name=".
func findNestedOmissions(v Value, sendsEmptyArray bool) omissionSet {
	found := omissionSet{hasNull: v.IsNull() || v.hasNullChild, hasEmpty: v.isEmpty() && (!sendsEmptyArray || !v.isArray())}
	for _, child := range v.children {
		found = found.mergeWith(findNestedOmissions(child, sendsEmptyArray))
	}
	return found
}
