package openapi

import (
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/serialize"
)

// A dialect is a backend framework whose behaviour differs from its spec.
type dialect uint8

const (
	dialectGeneric dialect = iota
	dialectFastAPI
)

// A backendBehavior lists the deviations of one dialect. Other code reads these fields and never compares dialects.
type backendBehavior struct {
	// decodesPathBeforeRouting is true if the router treats %2F as a slash.
	decodesPathBeforeRouting bool
	// omitsPathConverters is true if the spec writes a multi-segment {name:path} as {name}.
	omitsPathConverters bool
	// servesOwnSpec is true if the process that serves the spec serves the API too.
	servesOwnSpec bool
	// distinguishesLocalTimes is true if a date-time without a zone differs from one in UTC, as in Python.
	distinguishesLocalTimes bool
	// publishesProxyPrefix is true if a relative server may be a prefix that only a proxy in front of the backend serves.
	publishesProxyPrefix bool
	// splitsSecurityRequirements is true if the spec lists schemes that are all required as alternatives.
	splitsSecurityRequirements bool
	request                    serialize.Dialect
}

var behaviorByDialect = [...]backendBehavior{
	dialectGeneric: {},
	dialectFastAPI: {
		decodesPathBeforeRouting: true, omitsPathConverters: true, servesOwnSpec: true, distinguishesLocalTimes: true,
		publishesProxyPrefix: true, splitsSecurityRequirements: true,
		request: serialize.Dialect{
			RepeatsListHeaders: true, UsesLatin1Headers: true, QuotesCookies: true, RequiresMultipartFiles: true, ReadsSecondsAsDuration: true,
		},
	},
}

// getBackendBehavior detects the dialect on first use.
func (a *API) getBackendBehavior() *backendBehavior {
	a.dialectOnce.Do(func() { a.dialect = a.detectDialect() })
	return &behaviorByDialect[a.dialect]
}

// DistinguishesLocalTimes reports whether the backend reads a date-time without a zone differently from one in UTC.
func (o *Operation) DistinguishesLocalTimes() bool {
	return o.api.getBackendBehavior().distinguishesLocalTimes
}

// ReadsSecondsAsDuration reports whether a number of seconds is a valid value for the format "duration".
func (o *Operation) ReadsSecondsAsDuration() bool {
	return o.api.getBackendBehavior().request.ReadsSecondsAsDuration
}

// MayRequireAllSchemes reports whether the backend may require several of the alternatives in [Operation.Security] together.
func (o *Operation) MayRequireAllSchemes() bool {
	return len(o.Security) > 1 && o.api.getBackendBehavior().splitsSecurityRequirements
}

// detectDialect recognizes FastAPI by its validation error schema or, in an application without validated input, by a generated
// operationId together with the default response description.
func (a *API) detectDialect() dialect {
	if schema.IsPresent(a.doc.Root().Get("components").Get("schemas").Get("HTTPValidationError")) {
		return dialectFastAPI
	}
	for _, o := range a.listAllOperations() {
		for _, response := range o.node.Get("responses").Members() {
			if response.Get("description").Text() == "Successful Response" && trimFastAPISuffix(o) != o.ID {
				return dialectFastAPI
			}
		}
	}
	return dialectGeneric
}
