package search

import (
	"net/http"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// An action is the category of an operation, or the category that a query requests.
type action uint8

const (
	actionUnknown action = iota
	actionRead           // actionGet or actionList; only for a query
	actionDerive         // export, preview: a read or a write, depending on the API; only for a query
	actionGet
	actionList
	actionCreate
	actionUpdate
	actionRemove
	actionPerform // any other write: merge, send, approve
	actionCount
)

// getActionAffinity returns how well operationAction satisfies queryAction, from 0 to 1.
func getActionAffinity(queryAction, operationAction action) float32 {
	return [actionCount][actionCount]float32{
		actionUnknown: {actionGet: 1, actionList: 1, actionCreate: .5, actionUpdate: .4, actionRemove: .3, actionPerform: .5},
		actionRead:    {actionGet: 1, actionList: 1, actionCreate: .15, actionUpdate: .1, actionPerform: .15},
		actionDerive:  {actionGet: 1, actionList: .65, actionCreate: .85, actionUpdate: .2, actionPerform: 1},
		actionGet:     {actionGet: 1, actionList: .85, actionPerform: .1},
		actionList:    {actionGet: .45, actionList: 1, actionPerform: .1},
		actionCreate:  {actionCreate: 1, actionUpdate: .45, actionPerform: .7},
		actionUpdate:  {actionCreate: .35, actionUpdate: 1, actionRemove: .1, actionPerform: .65},
		actionRemove:  {actionCreate: .05, actionUpdate: .25, actionRemove: 1, actionPerform: .5},
		actionPerform: {actionGet: .1, actionList: .1, actionCreate: 1, actionUpdate: .85, actionRemove: .35, actionPerform: 1},
	}[queryAction][operationAction]
}

// classifyOperation derives an operation's action from its method. POST is used for any action, and PUT also creates,
// so for those the operation's verb decides.
func (b *indexBuilder) classifyOperation(op *openapi.Operation, title string) action {
	operationVerb := b.findOperationVerb(op, title)
	lastSegment := op.Path[strings.LastIndexByte(op.Path, '/')+1:]
	hasItemPath := strings.Contains(lastSegment, "{")
	isRead := op.GetEffect().IsRead() || op.Method == http.MethodPost && (operationVerb == verbClass{actionGet, true} || operationVerb.action == actionList)
	switch {
	case isRead && (operationVerb.action == actionList || (!hasItemPath && isCollectionSegment(lastSegment))):
		return actionList
	case isRead:
		return actionGet
	case op.Method == http.MethodDelete:
		return actionRemove
	case op.Method == http.MethodPatch:
		return actionUpdate
	case operationVerb.isGeneric || operationVerb.action == actionList:
		return operationVerb.action
	case op.Method == http.MethodPut:
		return actionUpdate
	case operationVerb.action == actionUnknown && hasItemPath:
		return actionUpdate
	case operationVerb.action == actionCreate || operationVerb.action == actionRemove:
		return operationVerb.action
	}
	return actionPerform
}

// isCollectionSegment reports whether the last segment of a path is that of a collection.
func isCollectionSegment(segment string) bool {
	segment = strings.ToLower(strings.TrimSuffix(segment, ".json"))
	return isPlural(segment) || segment == "all" || strings.HasSuffix(segment, "list") || strings.HasSuffix(segment, "search")
}

// findOperationVerb classifies the first word of title, or else the first or last word of the operation ID. The name of
// the HTTP method in the ID is ignored.
func (b *indexBuilder) findOperationVerb(op *openapi.Operation, title string) verbClass {
	for word := range splitWords(title) {
		if v := b.lookupToken(word).verb; v.action != actionUnknown {
			return v
		}
		break
	}
	var found verbClass
	first := true
	for word := range splitWords(op.ID) {
		if found = b.lookupToken(word).verb; strings.EqualFold(word, op.Method) {
			found = verbClass{}
		}
		if first && found.isGeneric {
			break
		}
		first = false
	}
	if !found.isGeneric {
		return verbClass{}
	}
	return found
}
