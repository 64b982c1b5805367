package pagination

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// The normalized names of arguments and response fields, in order of preference.
var (
	offsetNames     = []string{"offset", "pageoffset", "skip", "startat", "startindex", "start", "from"}
	pageNumberNames = []string{"page", "pagenumber", "pagenum", "pageno", "pageindex"}
	pageSizeNames   = []string{"limit", "perpage", "pagesize", "pagelimit", "pagelen", "size", "maxresults", "top", "take", "rows", "count"}

	currentPageFields = append([]string{"currentpage"}, pageNumberNames...)
	pageCountFields   = []string{"totalpages", "pages", "pagecount", "numpages", "nbpages", "lastpage"}
	totalFields       = []string{
		"totalcount", "totalitems", "totalresults", "totalelements", "totalrecords", "totalentries", "totalsize", "odatacount", "nbhits", "total",
	}
	totalHeaders = []string{"X-Total-Count", "X-Total", "Total-Count", "X-Wp-Total", "X-Pagination-Total-Count"}
)

// isPositionArgument reports whether a parameter or body property of that name probably selects a page.
func isPositionArgument(wireName string) bool {
	name := normalizeName(wireName)
	return isCursorName(name) || slices.Contains(pageNumberNames, name) || slices.Contains(offsetNames, name)
}

// findPositionChange computes the next offset or page number, for a response that does not refer to its next page.
func (f *pageFinder) findPositionChange() continuation {
	if f.response.IsWrite || !f.history.isJoining && !f.mayShowNextPage() {
		return continuation{}
	}
	offset, hasOffset := f.findIntegerArgument(offsetNames)
	pageNumber, hasPageNumber := f.findIntegerArgument(pageNumberNames)
	if !hasOffset && !hasPageNumber {
		return continuation{}
	}
	items, isFound := f.getItems()
	if !isFound {
		return continuation{}
	}
	if hasOffset && (!hasPageNumber || f.isSent(offset) || !f.isSent(pageNumber) && !f.isAmbiguousOffset(offset)) {
		return f.advanceOffset(offset, int64(items.Count))
	}
	return f.advancePageNumber(pageNumber, int64(items.Count))
}

// mayShowNextPage is a prefilter that avoids parsing a bare array if neither a total nor a page size is known.
func (f *pageFinder) mayShowNextPage() bool {
	if jsontext.Value(f.response.Body.Data).Kind() == '{' || slices.ContainsFunc(totalHeaders, func(name string) bool { return f.response.Header[name] != nil }) {
		return true
	}
	_, isSizeKnown := f.findPageSize()
	return isSizeKnown
}

// isAmbiguousOffset reports whether the argument could also be a timestamp or an ID.
func (f *pageFinder) isAmbiguousOffset(argument openapi.Argument) bool {
	name := normalizeName(argument.WireName)
	return (name == "start" || name == "from") && !getOffsetPattern().MatchString(f.getSchema(argument).Get("description").Str) &&
		f.getSchema(argument).Get("default").Raw != "0"
}

var (
	getOffsetPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)offset|index|pagina|skip`) })
	getOneBasedPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:1|one)[- ](?:based|indexed)|(?:start|begin)\w* (?:at|from|with) 1\b|default\w*(?: is| to|:)? 1\b`)
	})
)

func (f *pageFinder) advanceOffset(argument openapi.Argument, itemCount int64) continuation {
	name := normalizeName(argument.WireName)
	first, _ := f.findFirstPosition(argument)
	current, isKnown := f.getSentInteger(argument)
	if !isKnown {
		if current, isKnown = f.getBody().lookupInteger(name); isKnown {
			first = current
		} else {
			current = first
		}
	} else if name == "startindex" {
		first = 1 // as in SCIM; if it is 0, the cost is one empty page
	}
	total, hasTotal := f.findTotal(itemCount)
	switch {
	case itemCount == 0, hasTotal && current-first+itemCount >= total:
		return continuation{}
	case f.isAmbiguousOffset(argument) && !hasTotal:
		return continuation{}
	}
	return f.continueAt(argument, current+itemCount, itemCount, hasTotal)
}

func (f *pageFinder) advancePageNumber(argument openapi.Argument, itemCount int64) continuation {
	first, isFirstKnown := f.findFirstPosition(argument)
	current, isKnown := f.getSentInteger(argument)
	if !isKnown {
		if current, isKnown = f.getBody().lookupInteger(currentPageFields...); isKnown {
			first, isFirstKnown = current, true
		} else {
			current = first
		}
	}
	if f.history.isZeroBased || current == 0 && isKnown {
		first, isFirstKnown = 0, true
	}
	if !isFirstKnown {
		first, current = 1, max(current, 1)
	}
	isLast, isConfirmed := f.comparePageIndex(max(current-first, 0), itemCount)
	if isLast {
		return continuation{}
	}
	if !isKnown && !isFirstKnown && f.history.isJoining {
		// Page 1 is either this page or the next one, and requesting page 2 could skip it.
		next := f.continueAt(argument, 1, itemCount, isConfirmed)
		next.mayRepeat = true
		return next
	}
	next := f.continueAt(argument, current+1, itemCount, isConfirmed)
	next.isZeroBased = first == 0
	return next
}

// comparePageIndex tests a page, counted from 0, against the response's page count or total. The server may cap the
// requested page size, so only an observed size proves that a page is the last.
func (f *pageFinder) comparePageIndex(index, itemCount int64) (isLast, hasNext bool) {
	if pageCount, ok := f.getBody().lookupInteger(pageCountFields...); ok {
		return index+1 >= pageCount, index+1 < pageCount
	}
	total, hasTotal := f.findTotal(itemCount)
	if itemCount == 0 || !hasTotal {
		return itemCount == 0, false
	}
	observedSize := max(int64(f.history.pageSize), itemCount)
	requestedSize, _ := f.findPageSize()
	return index*observedSize+itemCount >= total, index*max(observedSize, requestedSize)+itemCount < total
}

// continueAt returns the continuation at position. Without confirmation, a page that is shorter than an earlier one is
// the last. One that is only shorter than requested is not, since the server may cap the size.
func (f *pageFinder) continueAt(argument openapi.Argument, position, itemCount int64, isConfirmed bool) continuation {
	next := continuation{changes: []argumentChange{{argument, []string{strconv.FormatInt(position, 10)}}}}
	if isConfirmed || f.hasMoreFlag() {
		return next
	}
	if itemCount < int64(f.history.pageSize) {
		return continuation{}
	}
	size, isSizeKnown := f.findPageSize()
	if !f.history.isJoining && (!isSizeKnown || itemCount != size) {
		return continuation{}
	}
	next.isUnconfirmed = true
	return next
}

func (f *pageFinder) hasMoreFlag() bool {
	return slices.ContainsFunc(hasMoreNames, func(name string) bool { return f.getBody().scalars[name].Type == gjson.True })
}

// findTotal returns the number of items on all pages. A count that equals itemCount may be that of this page alone.
func (f *pageFinder) findTotal(itemCount int64) (int64, bool) {
	for _, name := range totalHeaders {
		if total, ok := parseCount(f.response.Header.Get(name)); ok && total >= itemCount {
			return total, true
		}
	}
	if total, ok := f.getBody().lookupInteger(totalFields...); ok && total >= itemCount {
		return total, true
	}
	total, ok := f.getBody().lookupInteger("count")
	return total, ok && total > itemCount
}

// findPageSize returns the requested page size, or else its default.
func (f *pageFinder) findPageSize() (int64, bool) {
	argument, ok := f.findIntegerArgument(pageSizeNames)
	if !ok {
		return 0, false
	}
	if size, ok := f.getSentInteger(argument); ok {
		return size, true
	}
	return parseCount(f.getSchema(argument).Get("default").String())
}

// findFirstPosition returns the offset or number of the first page, if the spec states it.
func (f *pageFinder) findFirstPosition(argument openapi.Argument) (int64, bool) {
	schema := f.getSchema(argument)
	if first, ok := parseCount(schema.Get("default").String()); ok && first <= 1 {
		return first, true
	}
	if schema.Get("minimum").Raw == "1" || getOneBasedPattern().MatchString(schema.Get("description").Str) {
		return 1, true
	}
	return 0, false
}

// findIntegerArgument returns the argument with the first of names, unless its schema or value rules out an integer.
func (f *pageFinder) findIntegerArgument(names []string) (openapi.Argument, bool) {
	best, bestIndex := openapi.Argument{}, len(names)
	for _, argument := range f.listArguments() {
		if index := slices.Index(names, normalizeName(argument.WireName)); index >= 0 && index < bestIndex && f.isInteger(argument) {
			best, bestIndex = argument, index
		}
	}
	return best, bestIndex < len(names)
}

func (f *pageFinder) isInteger(argument openapi.Argument) bool {
	if f.isSent(argument) {
		_, ok := f.getSentInteger(argument)
		return ok
	}
	schema := f.getSchema(argument)
	_, hasIntegerDefault := parseCount(schema.Get("default").String())
	schemaType := getSchemaType([]byte(schema.Raw))
	isPageNumber := slices.Contains(pageNumberNames, normalizeName(argument.WireName)) && schemaType == "string" &&
		!containsAny(strings.ToLower(schema.Get("description").Str), "cursor", "token")
	return hasIntegerDefault || isPageNumber || schemaType == "integer" || schemaType == "number" || schemaType == ""
}

func (f *pageFinder) isSent(argument openapi.Argument) bool {
	value := f.getSentValue(argument)
	return value != nil && value.Kind() != 'n'
}

func (f *pageFinder) getSentInteger(argument openapi.Argument) (int64, bool) {
	return parseCount(rawjson.FormatScalar(f.getSentValue(argument)))
}

func (f *pageFinder) getSchema(argument openapi.Argument) gjson.Result {
	if nested := f.getNestedObject(); nested != nil {
		return nested.properties.Get(gjson.Escape(argument.Name))
	}
	return gjson.GetBytes(f.getInputSchema(), "properties."+gjson.Escape(argument.Name))
}
