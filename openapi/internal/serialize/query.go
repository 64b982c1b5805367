package serialize

import "github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"

func (rb *requestBuilder) writeQuery() error {
	query := rb.appendFixedQuery(rb.scratch[:0])
	var err error
	for i, raw := range rb.values {
		if e := &rb.encoders[i]; raw != nil && e.In == binding.InQuery {
			if query, err = rb.appendQuery(query, e, raw); err != nil {
				return NewArgumentError(e.Name, err)
			}
		}
	}
	for _, undeclared := range rb.undeclaredQuery {
		e := &argumentEncoder{Binding: &binding.Binding{Argument: binding.Argument{WireName: undeclared.name}}, style: formStyle}
		if query, err = rb.appendQuery(query, e, undeclared.raw); err != nil {
			return NewArgumentError(undeclared.name, err)
		}
	}
	rb.request.Query = string(query)
	return nil
}

// appendFixedQuery appends the query pairs of the path template that no argument overrides.
func (rb *requestBuilder) appendFixedQuery(query []byte) []byte {
	for _, pair := range rb.fixedQuery {
		if pair.replacedBy != noEncoder && rb.values[pair.replacedBy] != nil {
			continue
		}
		if len(query) > 0 {
			query = append(query, '&')
		}
		for _, step := range pair.steps {
			if step.encoderIndex == noEncoder {
				query = append(query, step.literal...)
			} else if v, err := ParseValue(rb.values[step.encoderIndex]); err == nil && !v.IsNull() {
				query = formStyle.appendJoined(query, v, ",", ",")
			}
		}
	}
	return query
}

func (rb *requestBuilder) appendQuery(query []byte, e *argumentEncoder, raw []byte) ([]byte, error) {
	v, err := e.parseArgument(raw)
	if err != nil || v.IsNull() {
		return query, err
	}
	start := len(query)
	if e.isWholeQuery {
		query, err = appendWholeQuery(query, e, v)
	} else {
		query = e.style.appendPairs(query, 0, e.WireName, v)
	}
	if err == nil && e.FixedValue == nil && (v.isObject() || e.isWholeQuery) {
		err = rb.checkProtectedNames(binding.InQuery, e.WireName, query[start:], "&")
	}
	return query, err
}

func appendWholeQuery(query []byte, e *argumentEncoder, v Value) (_ []byte, err error) {
	if e.formFields != nil && v.isObject() {
		for _, m := range v.children {
			if query, err = e.formFields[m.name].appendPairs(query, m.name, m); err != nil {
				break
			}
		}
		return query, err
	}
	if len(query) > 0 {
		query = append(query, '&')
	}
	if e.formFields != nil {
		// The argument is an already encoded form.
		return appendEscaped(query, v.GetText(), escapeFixedQuery), nil
	}
	return appendEscaped(query, v.GetText(), escapeAll), nil
}
