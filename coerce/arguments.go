package coerce

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// repairArguments is repairValue for the arguments of a tool call. It returns nil if input is not an object.
func (vd *validator) repairArguments(input *jsontape.Value) *jsontape.Value {
	input = vd.renameAliases(input)
	if result := vd.checkValue(vd.schema.root, input); input.Kind == jsontape.ObjectType && result != invalid {
		improved, _ := vd.repairToFixedPoint(input, result)
		return improved
	}
	object := vd.toArgumentsObject(input)
	if object == nil {
		vd.report.recordProblem(nil, problemGroup{}, func() Problem {
			return Problem{Expected: "an object of named arguments", Received: vd.FormatPreview(input), Fix: vd.formatObjectHint(input)}
		})
		return nil
	}
	object = vd.dropClientMetadata(vd.renameAliases(object))
	repaired, ok := vd.repairToFixedPoint(object, invalid)
	if ok {
		return repaired
	}
	inner := repaired
	var wrappers []string
	for range jsontape.MaxQuoteLayers {
		name, unwrapped := vd.unwrapArguments(object)
		if unwrapped == nil {
			break
		}
		object = vd.dropClientMetadata(vd.renameAliases(unwrapped))
		if inner, ok = vd.repairToFixedPoint(object, invalid); ok {
			return inner
		}
		wrappers = append(wrappers, name)
	}
	// The wrappers are not removed from the result, but the model also needs the problems inside them.
	for _, name := range wrappers {
		vd.report.recordProblem(valuePath(name), problemGroup{}, func() Problem {
			return Problem{Expected: "no wrapper", Received: "the arguments inside one", Fix: "Send its properties as top-level arguments."}
		})
	}
	vd.explainValue(nil, vd.schema.root, inner)
	return repaired
}

// toArgumentsObject returns the object that v is or encodes, an empty object if v is null, blank or [], or nil.
func (vd *validator) toArgumentsObject(v *jsontape.Value) *jsontape.Value {
	switch {
	case v.Kind == jsontape.NullType:
		return vd.NewContainer(v, jsontape.ObjectType)
	case v.Kind == jsontape.StringType && (vd.isNullLiteral(v) || vd.isBlankString(v)):
		if vd.schema.hasOmitNothingPolicy() {
			return nil
		}
		return vd.ReplaceWithCopy(v, editDecoded, vd.NewContainer(v, jsontape.ObjectType))
	}
	if v = vd.convertEmptyContainer(vd.tryDecode(v), jsontape.ObjectType, jsontape.ObjectType); v.Kind != jsontape.ObjectType {
		return nil
	}
	return v
}

func (vd *validator) isBlankString(v *jsontape.Value) bool {
	text, _ := vd.StripQuoteLayers(v, jsontape.MaxQuoteLayers)
	return len(text) == 0
}

// dropClientMetadata removes the properties that some clients add to every call, if undeclared and rejected.
func (vd *validator) dropClientMetadata(v *jsontape.Value) *jsontape.Value {
	root := vd.schema.root
	isClientMetadata := func(name *jsontape.Value) bool {
		switch string(vd.GetStringBytes(name)) {
		case "toolCallId", "sessionId", "chatInput", "wait_for_previous":
			return !root.declaresProperty(vd.GetString(name))
		case "", "random_string": // placeholders of models and clients that cannot send empty arguments
			return !root.hasAlternative(declaresArguments)
		}
		return false
	}
	found := false
	for name := range vd.IterateProperties(v) {
		found = found || isClientMetadata(name)
	}
	if !found {
		return v
	}
	// Without the client's other properties, sessionId and action can be misnamed filters.
	mayBeFilters := vd.GetProperty(v, "toolCallId") == nil && vd.GetProperty(v, "chatInput") == nil && vd.schema.hasOmitNothingPolicy()
	classifyDrop := func(*jsontape.Value) jsontape.EditSet { return editClientMetadata }
	return vd.MapProperties(v, classifyDrop, func(_ int, name, propertyValue *jsontape.Value) *jsontape.Value {
		if text := vd.GetString(name); mayBeFilters && (text == "sessionId" || text == "action") {
			return propertyValue
		}
		undeclared := isClientMetadata(name) || vd.GetString(name) == "action" && !root.declaresProperty("action")
		if undeclared && root.allBranchesMatch(func(s *compiledSchema) bool { return vd.rejectsProperty(s, name, propertyValue) }) {
			return nil
		}
		return propertyValue
	})
}

// declaresArguments ignores optional names with a leading underscore, which are options of the server, such as _jq.
func declaresArguments(s *compiledSchema) bool {
	return slices.ContainsFunc(s.object.properties, func(p *propertyRule) bool { return p.required || !strings.HasPrefix(p.name, "_") })
}

// rejectsProperty reports whether s rejects every object that has this undeclared property.
func (vd *validator) rejectsProperty(s *compiledSchema, name, propertyValue *jsontape.Value) bool {
	subschema := vd.findUndeclaredSchema(s, name)
	return s.types&jsontape.ObjectType == 0 || vd.checkValue(subschema, propertyValue) == invalid || vd.findRejectingNameSchema(&s.object, name) != nil
}
