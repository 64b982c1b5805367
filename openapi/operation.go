package openapi

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/serialize"
)

// An Operation is one method on one path. Treat its fields as read-only.
type Operation struct {
	// Name is the tool name: unique in the API, at most 46 of [A-Za-z0-9_-].
	Name string
	// ID is the operationId, which may be empty or repeated.
	ID     string
	Method string
	// Path is the path template as written in the spec.
	Path       string
	Summary    string
	Tags       []string
	Deprecated bool
	// Security lists alternative requirements; any one is sufficient.
	Security []Requirement
	// Public is true if the spec has "security: []", and false if it omits security.
	Public bool

	api        *API
	item, node *normalize.Node
	// sharedNames lists the names that would identify the operation if no other route claimed them.
	sharedNames []string
	// contentType is set in a result of WithContentType that is not the default.
	contentType string
	// variants has one operation for each of ContentTypes.
	variants []*Operation
	// fixedValues replaces Options.Set in a result of WithFixedValues.
	fixedValues map[string]string

	descriptionOnce sync.Once
	description     string
	argumentsOnce   sync.Once
	arguments       []Argument
	fixedNames      []string
	templateOnce    sync.Once
	template        *serialize.Template
	effectOnce      sync.Once
	effect          Effect
}

// Safe reports whether HTTP defines the method as safe. [Operation.GetEffect] reports whether the operation is a read.
func (o *Operation) Safe() bool { return isSafeMethod(o.Method) }

// copyOperation returns a copy of o without its cached results.
func (o *Operation) copyOperation() *Operation {
	return &Operation{
		Name: o.Name, ID: o.ID, Method: o.Method, Path: o.Path, Summary: o.Summary, Tags: o.Tags, Deprecated: o.Deprecated,
		Security: o.Security, Public: o.Public, api: o.api, item: o.item, node: o.node, fixedValues: o.fixedValues,
	}
}

func isSafeMethod(method string) bool {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, "QUERY":
		return true
	}
	return false
}

// Idempotent reports whether two identical calls have the effect of one.
func (o *Operation) Idempotent() bool {
	return o.GetEffect().IsRead() || o.Method == http.MethodPut || o.Method == http.MethodDelete
}

// MergePatch reports whether the body is a JSON or strategic merge patch, in which null removes a property.
func (o *Operation) MergePatch() bool { return o.getTemplate().Body.IsMergePatch() }

func (o *Operation) getOverride(key string) string {
	return o.node.Get("x-mcp").Get(key).Text()
}

// UnresolvedRefs returns the unresolvable references to the operation's parameters and request body.
func (o *Operation) UnresolvedRefs() []string {
	return schema.ListStrings(o.node.Get(normalize.UnresolvedRefsKey))
}

// CheckResolved returns an error if the operation may change data and has [Operation.UnresolvedRefs]. The missing parameter could
// be the filter that limits the write, so such an operation must not be served.
func (o *Operation) CheckResolved() error {
	refs := o.UnresolvedRefs()
	if len(refs) == 0 || o.IsTrustedRead() {
		return nil
	}
	return fmt.Errorf("the write is not served, because the $ref %q of a parameter or the request body is unresolved", refs[0])
}
