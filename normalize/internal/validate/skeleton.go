package validate

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// checkSkeleton validates the document without its schemas.
func (v *validator) checkSkeleton(skeleton syntax.Value) {
	if v.ctx.Err() != nil {
		return
	}
	loaded, err := v.loadSkeleton(skeleton)
	if err != nil {
		v.reportInvalid(nil, v.root, "kin-openapi cannot load the document: %s", err.Error())
		return
	}
	err = loaded.Validate(v.ctx, openapi3.EnableMultiError(), openapi3.DisableExamplesValidation())
	validationErrors, ok := err.(openapi3.MultiError) //nolint:errorlint // only the outermost error is the MultiError
	if !ok && err != nil {
		validationErrors = openapi3.MultiError{err}
	}
	for _, validationErr := range validationErrors {
		path, cause := unwrapLocation(validationErr)
		node, length := v.tree.FindPath(path)
		v.reportInvalid(path[:length], node, "%s", cause.Error())
	}
}

// extractPathItem moves a path item to v.paths. If it decoded all paths at once, kin-openapi would retain several
// copies of them.
func (v *validator) extractPathItem(container syntax.Value, properties syntax.ValueList) syntax.ValueList {
	if container.NodeType != oas.PathItem || container.Flags&oas.InCallback != 0 {
		return properties
	}
	v.paths[container.Key] = syntax.AppendJSON(nil, container.WithFinalChildren(properties))
	return nil
}

// loadSkeleton avoids LoadFromData, which would read the JSON as YAML.
func (v *validator) loadSkeleton(skeleton syntax.Value) (*openapi3.T, error) {
	loaded := &openapi3.T{}
	if err := loaded.UnmarshalJSON(syntax.AppendJSON(nil, skeleton)); err != nil {
		return nil, err
	}
	placeholder := openapi3.NewSchema().NewRef()
	for _, path := range slices.Sorted(maps.Keys(v.paths)) {
		item := loaded.Paths.Value(path)
		if err := cmp.Or(v.ctx.Err(), item.UnmarshalJSON(v.paths[path])); err != nil {
			return nil, err
		}
		shareSchema(item.Parameters, placeholder)
		for _, operation := range item.Operations() {
			shareSchema(operation.Parameters, placeholder)
		}
	}
	return loaded, openapi3.NewLoader().ResolveRefsIn(loaded, nil)
}

// shareSchema replaces the schema of each parameter with one shared instance.
func shareSchema(parameters openapi3.Parameters, schema *openapi3.SchemaRef) {
	for _, parameter := range parameters {
		if parameter.Value != nil && parameter.Value.Schema != nil {
			parameter.Value.Schema = schema
		}
	}
}

// unwrapLocation unwraps the error types that carry a location, and returns that location as a path.
func unwrapLocation(err error) (path []string, cause error) {
	for {
		switch e := err.(type) { //nolint:errorlint // each wrapper is inspected, outermost first
		case *openapi3.SectionValidationError:
			path, err = append(path, strings.Replace(e.Section, "external docs", "externalDocs", 1)), e.Cause
		case *openapi3.PathValidationError:
			path, err = append(path, e.Path), e.Cause
		case *openapi3.OperationValidationError:
			path, err = append(path, strings.ToLower(e.Method)), e.Cause
		case *openapi3.ComponentValidationError:
			path, err = append(path, toSectionName(e.Section), e.Name), e.Cause
		default:
			return findErrorLocation(path, err), err
		}
	}
}

// findErrorLocation returns the location that err itself contains, or else path.
func findErrorLocation(path []string, err error) []string {
	if e, ok := errors.AsType[*openapi3.DuplicateOperationIDError](err); ok {
		method, route, _ := strings.Cut(e.Endpoint2, " ")
		return []string{"paths", route, strings.ToLower(method), "operationId"}
	}
	if e, ok := errors.AsType[*openapi3.ConflictingPathsError](err); ok {
		return []string{"paths", e.Path2}
	}
	if e, ok := errors.AsType[*openapi3.PathParametersError](err); ok {
		return []string{"paths", e.Path, strings.ToLower(e.Method)}
	}
	if e, ok := errors.AsType[*openapi3.SecurityRequirementSchemeUndefinedError](err); ok {
		return slices.Collect(jsontext.Pointer(e.JSONPointer).Tokens())
	}
	return path
}

// toSectionName converts a kin-openapi label such as "request body" to a section name such as "requestBodies".
func toSectionName(label string) string {
	return strings.NewReplacer("request body", "requestBodie", "security scheme", "securityScheme").Replace(label) + "s"
}
