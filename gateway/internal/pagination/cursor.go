package pagination

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// Pagination fields are near the root of a response body, outside its arrays. All names in this file are results of
// [normalizeName].
const (
	maxCursorDepth  = 4
	maxCursorFields = 200
)

// normalizeName maps next_page, nextPage and Next-Page to the same string.
func normalizeName(name string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, name)
}

// isCursorName reports whether name denotes an opaque forward cursor.
func isCursorName(name string) bool {
	switch name {
	case "after", "pageafter", "startafter", "startingafter", "afterid", "bookmark", "continue", "next", "nextpage":
		return true
	}
	return containsAny(name, "cursor", "pagetoken", "pagingtoken", "paginationtoken", "nexttoken", "skiptoken",
		"continuation", "marker", "scrollid", "startkey") && !containsAny(name, "prev", "before")
}

func containsAny(text string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(text, substring) })
}

// isPaginationName reports whether name denotes a cursor, a page number, an offset or another start position.
func isPaginationName(name string) bool {
	switch name {
	case "token", "since", "sinceid", "maxid", "position":
		return true
	}
	return isPositionArgument(name)
}

// A responseField is a header or a scalar property that may identify the next page.
type responseField struct {
	name  string // prefixed with "next" for a property of an object named next, as in "nexthref"
	value jsontext.Value
}

// findCursorChanges searches the response for the next value of one of the operation's pagination arguments.
func (f *pageFinder) findCursorChanges() continuation {
	var paginationArguments []openapi.Argument
	for _, argument := range f.listArguments() {
		if isPaginationName(normalizeName(argument.WireName)) {
			paginationArguments = append(paginationArguments, argument)
		}
	}
	if len(paginationArguments) == 0 && !f.history.isJoining {
		return continuation{}
	}
	fields := f.collectHeaderFields()
	if data := f.response.Body.Data; f.response.Body.IsJSON && jsontext.Value(data).Kind() == '{' &&
		(f.history.isJoining || mayContainCursor(data, paginationArguments)) {
		fields = collectFields(fields, data, "", 1)
	}
	if slices.ContainsFunc(fields, responseField.indicatesLastPage) {
		return continuation{isLast: true}
	}
	for _, candidate := range fields {
		if candidate.isNextLink() {
			if changes := f.findLinkChanges(rawjson.DecodeString(candidate.value)); len(changes) > 0 {
				return continuation{changes: changes}
			}
		}
	}
	return f.matchCursor(fields, paginationArguments)
}

// matchCursor uses the strongest match even if its value is empty, which indicates the last page.
func (f *pageFinder) matchCursor(fields []responseField, paginationArguments []openapi.Argument) continuation {
	bestStrength, bestField, bestArgument := noMatch, responseField{}, openapi.Argument{}
	for _, candidate := range fields {
		for _, argument := range paginationArguments {
			if strength := matchField(candidate, normalizeName(argument.WireName)); strength > bestStrength && !candidate.isNextLink() {
				bestStrength, bestField, bestArgument = strength, candidate, argument
			}
		}
	}
	c := argumentChange{bestArgument, []string{rawjson.FormatScalar(bestField.value)}}
	switch {
	case bestStrength == noMatch:
		isUnreachable := slices.ContainsFunc(fields, func(field responseField) bool { return field.isNextReference() && !field.isEmpty() })
		isLast := slices.ContainsFunc(fields, func(field responseField) bool { return field.isNextReference() && field.isBlank() })
		return continuation{isUnreachable: isUnreachable, isLast: isLast && !isUnreachable}
	case bestField.isEmpty():
		return continuation{isLast: true}
	case isMasked(c.values[0]):
		return continuation{isUnreachable: true}
	case !f.isChanged(c):
		return continuation{isUnreachable: strings.HasPrefix(bestField.name, "next"), isLast: true}
	}
	return continuation{changes: []argumentChange{c}}
}

func (f responseField) isNextLink() bool {
	text := rawjson.DecodeString(f.value)
	return strings.Contains(f.name, "next") && (strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") || strings.Contains(text, "?"))
}

// isNextReference reports whether the field's name denotes the URL or cursor of the next page.
func (f responseField) isNextReference() bool {
	return strings.Contains(f.name, "next") && (isCursorName(f.name) || containsAny(f.name, "url", "uri", "link", "href"))
}

func (f responseField) isBlank() bool { return f.value.Kind() == 'n' || string(f.value) == `""` }

// mayContainCursor is a prefilter that avoids parsing data when only a name that contains "next" could match.
func mayContainCursor(data []byte, paginationArguments []openapi.Argument) bool {
	if slices.ContainsFunc(paginationArguments, func(a openapi.Argument) bool { return isCursorName(normalizeName(a.WireName)) }) {
		return true
	}
	for before := range bytes.SplitSeq(data, []byte("xt")) { // a search for "next" would stop at every n
		if bytes.HasSuffix(before, []byte("ne")) || bytes.HasSuffix(before, []byte("Ne")) {
			return true
		}
	}
	return false
}

// collectHeaderFields returns headers such as X-Next-Page as fields.
func (f *pageFinder) collectHeaderFields() []responseField {
	var fields []responseField
	for name := range f.response.Header {
		if containsAny(name, "Next", "Cursor", "Continuation") {
			fields = append(fields, responseField{normalizeName(strings.TrimPrefix(name, "X-")), rawjson.QuoteString(f.response.Header.Get(name))})
		}
	}
	slices.SortFunc(fields, func(a, b responseField) int { return strings.Compare(a.name, b.name) })
	return fields
}

func collectFields(fields []responseField, object jsontext.Value, prefix string, depth int) []responseField {
	for property := range rawjson.IterateProperties(object) {
		name := prefix + normalizeName(rawjson.DecodeString(property.Name))
		switch kind := property.Value.Kind(); {
		case len(fields) >= maxCursorFields:
			return fields
		case kind == '{' && depth < maxCursorDepth && (name == "next" || name == "nextpage"):
			fields = collectFields(fields, property.Value, "next", depth+1)
		case kind == '{' && depth < maxCursorDepth:
			fields = collectFields(fields, property.Value, "", depth+1)
		case kind == '[' && name == "links":
			fields = appendNextRelation(fields, property.Value)
		case kind != '{' && kind != '[' && (isCursorName(name) || containsAny(name, "next", "more", "last", "truncated")):
			fields = append(fields, responseField{name, property.Value})
		}
	}
	return fields
}

// appendNextRelation reads an array of the form [{"rel": "next", "href": ...}].
func appendNextRelation(fields []responseField, links jsontext.Value) []responseField {
	for link := range rawjson.IterateItems(links) {
		if rawjson.DecodeString(rawjson.LookupPath(link, "rel")) == "next" {
			return append(fields, responseField{"nexthref", rawjson.LookupPath(link, "href")})
		}
	}
	return fields
}

var hasMoreNames = []string{"hasmore", "hasnext", "hasnextpage", "more", "istruncated"}

func (f responseField) indicatesLastPage() bool {
	return f.value.Kind() == 'f' && slices.Contains(hasMoreNames, f.name) ||
		f.value.Kind() == 't' && (f.name == "islast" || f.name == "islastpage" || f.name == "last")
}

func (f responseField) isEmpty() bool {
	text := rawjson.FormatScalar(f.value)
	return text == "" || text == "0" || text == "-1" || (f.value.Kind() != '"' && f.value.Kind() != '0')
}

// A matchStrength is the confidence that a field contains the next value of an argument.
type matchStrength int

const (
	noMatch         matchStrength = iota
	matchSameName                 // "cursor" for cursor, which may repeat the request's value
	matchAnyCursor                // "next" or "end_cursor" for start_cursor
	matchNextOfName               // "next_offset" for offset
)

func matchField(f responseField, argument string) matchStrength {
	rest, isNext := strings.CutPrefix(f.name, "next")
	switch {
	case f.value.Kind() == 't':
		return noMatch
	case isNext && (rest == argument || f.name == argument || "page"+rest == argument):
		return matchNextOfName
	case !isCursorName(argument):
		return noMatch
	case isNext && (isCursorName(f.name) || isCursorName(rest)), f.name == "endcursor", f.name == "aftercursor",
		f.name == "lastid" && strings.Contains(argument, "after"):
		return matchAnyCursor
	case f.name == argument || (isCursorName(f.name) && strings.Contains(argument, "continuation")):
		return matchSameName
	}
	return noMatch
}

// findImplicitCursor handles two cursors that no field name reveals: an offset that is a token, as in Airtable, and the
// ID of the last item after "has_more": true, as in Stripe.
func (f *pageFinder) findImplicitCursor() []argumentChange {
	for _, argument := range f.listArguments() {
		var cursor string
		switch name := normalizeName(argument.WireName); {
		case jsontext.Value(f.response.Body.Data).Kind() != '{':
			return nil
		case name == "offset" && !f.isInteger(argument):
			if _, isInteger := f.getBody().lookupInteger(name); !isInteger {
				cursor = f.getBody().scalars[name].Str
			}
		case (name == "startingafter" || name == "afterid") && f.hasMoreFlag():
			items, _ := f.getItems()
			cursor = gjson.GetBytes(items.Array, strconv.Itoa(items.Count-1)+".id").String()
		}
		if c := (argumentChange{argument, []string{cursor}}); cursor != "" && !isMasked(cursor) && f.isChanged(c) {
			return []argumentChange{c}
		}
	}
	return nil
}
