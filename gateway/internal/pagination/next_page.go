package pagination

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// A NextPage contains the arguments of the call that fetches the next page, as JSON objects.
type NextPage struct {
	ChangedArguments []byte // only those that differ from the current call
	Arguments        []byte // all of them
	// IsUnconfirmed is set if the response does not say whether more items exist, so the page may be empty.
	IsUnconfirmed bool

	mayRepeat bool
}

// A continuation is what a response implies about the next page. The zero value means that none is known.
type continuation struct {
	changes       []argumentChange
	isUnconfirmed bool
	// isComputed is set if changes come from the item count, and not from a link or cursor in the response.
	isComputed bool
	// isLast is set if the response says that it is the last page.
	isLast bool
	// isUnreachable is set if the response refers to a next page that no new argument value selects.
	isUnreachable bool
	// mayRepeat is set if changes select page 1, which is the current page unless numbers start at 0.
	mayRepeat   bool
	isZeroBased bool
}

// A pageHistory is what a [Joiner] knows from earlier pages. It is zero for a single call.
type pageHistory struct {
	isJoining   bool
	isZeroBased bool
	pageSize    int // the largest item count
	itemPath    string
	hasItemPath bool
	// hasStatedNextPage is set once a page has referred to the next one. The absence of a reference then ends the list.
	hasStatedNextPage bool
}

// A pageFinder contains one response and the call that it answers.
type pageFinder struct {
	operation      *openapi.Operation
	arguments      []byte
	response       *response.Response
	getInputSchema func() []byte
	history        pageHistory
	body           *pageBody // set by getBody
	// nestedObject and isNestedObjectKnown are set by getNestedObject.
	nestedObject        *nestedObject
	isNestedObjectKnown bool
}

// An argumentChange is the new value of one argument, as strings: one for a scalar, or one for each array item.
type argumentChange struct {
	argument openapi.Argument
	values   []string
}

// FindNextPage returns nil if page, the response to a call of operation with arguments, is an error or has no next page.
// getInputSchema returns the operation's plain input schema. It is called only if there may be a next page, and should be memoized.
func FindNextPage(operation *openapi.Operation, arguments []byte, page *response.Response, getInputSchema func() []byte) *NextPage {
	if page.IsError || page.Status == http.StatusSeeOther {
		return nil
	}
	f := pageFinder{operation: operation, arguments: arguments, response: page, getInputSchema: getInputSchema}
	next := f.findContinuation()
	// A POST that takes a cursor is a search. Any other write must not be repeated.
	if page.IsWrite && (operation.Method != http.MethodPost || !slices.ContainsFunc(next.changes, argumentChange.isCursorChange)) {
		return nil
	}
	return f.buildNextPage(next)
}

// findContinuation prefers what the response states to a computed position.
func (f *pageFinder) findContinuation() continuation {
	links := f.response.Header["Link"]
	link := parseLink(links, "next")
	if link != "" {
		if changes := f.findLinkChanges(link); len(changes) > 0 {
			return continuation{changes: changes}
		}
	}
	stated := f.findCursorChanges()
	stated.isUnreachable = stated.isUnreachable || link != ""
	if stated.changes != nil || stated.isLast || link == "" && (parseLink(links, "prev") != "" || parseLink(links, "first") != "") {
		return stated
	}
	if changes := f.findImplicitCursor(); changes != nil {
		return continuation{changes: changes}
	}
	computed := f.findPositionChange()
	computed.isComputed, computed.isUnconfirmed = true, computed.isUnconfirmed && !stated.isUnreachable
	if computed.changes == nil || f.history.hasStatedNextPage && (computed.isUnconfirmed || !f.isSent(computed.changes[0].argument)) {
		return stated
	}
	return computed
}

func (f *pageFinder) getBody() *pageBody {
	if f.body == nil {
		f.body = parsePageBody(f.response.Body.Data)
	}
	return f.body
}

// getItems returns the array at the path that earlier pages had, or else selects one.
func (f *pageFinder) getItems() (Items, bool) {
	body := f.getBody()
	if !f.history.hasItemPath {
		return body.selectItems()
	}
	if index := slices.IndexFunc(body.arrays, func(a Items) bool { return a.Path == f.history.itemPath }); index >= 0 {
		return body.arrays[index], true
	}
	return Items{}, false
}

// isFirstPage reports whether the call skips no items.
func (f *pageFinder) isFirstPage() bool {
	return !slices.ContainsFunc(f.listArguments(), func(argument openapi.Argument) bool {
		name := normalizeName(argument.WireName)
		position, isInteger := f.getSentInteger(argument)
		first, _ := f.findFirstPosition(argument)
		return isPaginationName(name) && f.isSent(argument) && (!isInteger || position > first)
	})
}

func (c argumentChange) isCursorChange() bool {
	return isCursorName(normalizeName(c.argument.WireName))
}

// isChanged reports whether c differs from the argument's value in the current call.
func (f *pageFinder) isChanged(c argumentChange) bool {
	sent := f.getSentValue(c.argument)
	if sent == nil {
		return true
	}
	values := []string{rawjson.FormatScalar(sent)}
	if sent.Kind() == '[' {
		values = nil
		for item := range rawjson.IterateItems(sent) {
			values = append(values, rawjson.FormatScalar(item))
		}
	}
	return strings.Join(values, ",") != strings.Join(c.values, ",")
}

// buildNextPage moves each changed argument to the end of the arguments object. It returns nil without changes.
func (f *pageFinder) buildNextPage(next continuation) *NextPage {
	if len(next.changes) == 0 {
		return nil
	}
	var changed rawjson.Object
	all := rawjson.ParseObject(f.arguments)
	for _, c := range next.changes {
		name := c.argument.Name
		value := c.encodeJSON(jsontext.Value(f.getSchema(c.argument).Raw))
		if nested := f.getNestedObject(); nested != nil {
			name, value = nested.path[0], setPath(all.GetValue(nested.path[0]), append(slices.Clone(nested.path[1:]), name), value)
		}
		changed, all = changed.WithProperty(name, value), all.WithoutProperties(name).WithProperty(name, value)
	}
	return &NextPage{ChangedArguments: changed.EncodeJSON(), Arguments: all.EncodeJSON(), IsUnconfirmed: next.isUnconfirmed, mayRepeat: next.mayRepeat}
}

// getSchemaType returns the type of schema or of its first anyOf branch, or "".
func getSchemaType(schema []byte) string {
	return cmp.Or(gjson.GetBytes(schema, "type").Str, gjson.GetBytes(schema, "anyOf.0.type").Str)
}

// encodeJSON encodes the new value in the type that schema declares.
func (c argumentChange) encodeJSON(schema jsontext.Value) jsontext.Value {
	if len(c.values) == 1 && getSchemaType(schema) != "array" {
		return encodeScalar(c.values[0], schema)
	}
	var items [][]byte
	for _, value := range c.values {
		items = append(items, encodeScalar(value, rawjson.LookupPath(schema, "items")))
	}
	return rawjson.EncodeArray(items...)
}

func encodeScalar(text string, schema jsontext.Value) jsontext.Value {
	value, schemaType := jsontext.Value(text), getSchemaType(schema)
	isNumber := (schemaType == "integer" || schemaType == "number") && value.Kind() == '0' && value.IsValid()
	if isNumber || schemaType == "boolean" && (text == "true" || text == "false") {
		return value
	}
	return rawjson.QuoteString(text)
}
