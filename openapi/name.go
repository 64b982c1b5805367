package openapi

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/naming"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

const (
	maxToolNameLength = 46
	maxPrefixLength   = 20
	// digitPrefix precedes a name that would start with a digit, which some model APIs reject.
	digitPrefix = "op_"
)

// SharesName reports whether name is a tool name or operationId that matches both this operation and another one, in this or an
// earlier version of the spec. Such a name must not select an operation.
func (o *Operation) SharesName(name string) bool { return slices.Contains(o.sharedNames, name) }

// A nameClaim is the tool name that an operation currently requests.
type nameClaim struct {
	operation *Operation
	name      string
	// attempt counts the rejected names of the operation.
	attempt int
}

// isExplicit reports whether the name comes from x-mcp.
func (c *nameClaim) isExplicit() bool { return c.attempt == 0 && c.operation.getOverride("name") != "" }

// nameClaimants records every claim to one name.
type nameClaimants struct {
	claimCount, explicitCount int
	holder                    *nameClaim
}

// nameOperations assigns a name that several operations claim to none of them, so that the order and presence of other operations
// cannot move a name to another route. The exception is a single explicit x-mcp name.
func (a *API) nameOperations() {
	a.formerRoutes, a.options.Previous = a.options.Previous.collectRoutes(), nil
	a.getCommonPathWords = sync.OnceValue(a.findCommonPathWords)
	operations := a.listAllOperations()
	claims, pending := make([]nameClaim, len(operations)), make([]*nameClaim, len(operations))
	for i, o := range operations {
		claims[i].operation, pending[i] = o, &claims[i]
	}
	claimantsByName := make(map[string]nameClaimants, len(operations))
	for len(pending) > 0 {
		pending = a.resolveClaims(pending, claimantsByName)
	}
	idCounts := make(map[string]int, len(operations))
	for _, o := range operations {
		idCounts[o.ID]++
	}
	for _, claim := range claims {
		o := claim.operation
		o.Name = claim.name
		if o.ID != "" && (idCounts[o.ID] > 1 || a.wasNameOfOtherRoute(o.ID, o)) {
			o.sharedNames = append(o.sharedNames, o.ID)
		}
	}
}

// resolveClaims records the next name of each claim in claimantsByName, and returns the rejected claims.
func (a *API) resolveClaims(claims []*nameClaim, claimantsByName map[string]nameClaimants) (rejected []*nameClaim) {
	candidates := slices.Clone(claims)
	for _, claim := range claims {
		claim.name = a.proposeName(claim.operation, claim.attempt)
		claimants := claimantsByName[claim.name]
		if claimants.holder != nil {
			candidates, claimants.holder = append(candidates, claimants.holder), nil
		}
		if claimants.claimCount++; claim.isExplicit() {
			claimants.explicitCount++
		}
		claimantsByName[claim.name] = claimants
	}
	for _, claim := range candidates {
		o, claimants := claim.operation, claimantsByName[claim.name]
		if (claimants.claimCount == 1 || claim.isExplicit() && claimants.explicitCount == 1) && !a.wasNameOfOtherRoute(claim.name, o) {
			claimants.holder = claim
			claimantsByName[claim.name] = claimants
			continue
		}
		o.sharedNames = append(o.sharedNames, claim.name)
		claim.attempt++
		rejected = append(rejected, claim)
	}
	return rejected
}

// proposeName returns a name for o. Successive attempts append nothing, the literal words of the path, the
// method and the whole path, and then a hash.
func (a *API) proposeName(o *Operation, attempt int) string {
	prefix := naming.SanitizeToolName(a.options.Prefix)
	if prefix != "" {
		prefix = prefix[:min(len(prefix), maxPrefixLength)] + "_"
	}
	name := a.composeName(o, prefix, attempt)
	if name[0] >= '0' && name[0] <= '9' {
		return a.composeName(o, digitPrefix+prefix, attempt)
	}
	return name
}

func (a *API) composeName(o *Operation, prefix string, attempt int) string {
	const hashAttempt = 3
	name, seed := cmp.Or(naming.SanitizeToolName(o.getOverride("name")), naming.SanitizeToolName(trimFastAPISuffix(o))), o.Method+" "+o.Path
	switch {
	case name == "":
		name = naming.SanitizeToolName(strings.ToLower(o.Method) + " " + o.Path)
		if attempt > 0 {
			attempt += hashAttempt - 1
		}
	case attempt == 1 && o.getOverride("name") == "" && trimFastAPISuffix(o) != o.ID:
		var isShortened bool
		if name, isShortened = a.qualifyFunctionName(o, maxToolNameLength-len(prefix)); isShortened {
			attempt = hashAttempt
		}
	case attempt == 1:
		name = naming.SanitizeToolName(name + " " + cmp.Or(naming.SanitizeToolName(getPathShape(o.Path)), "root"))
	case attempt > 1:
		name = naming.SanitizeToolName(name + " " + strings.ToLower(o.Method) + " " + o.Path)
	}
	if attempt < hashAttempt && len(prefix+name) <= maxToolNameLength && !slices.Contains(a.options.Reserved, prefix+name) {
		return prefix + name
	}
	if attempt > hashAttempt {
		seed = strconv.Itoa(attempt) + o.getJSONPointer()
	}
	return prefix + naming.AppendHashSuffix(name, maxToolNameLength-len(prefix), seed)
}

// qualifyFunctionName returns the name of an operation whose FastAPI function name is shared. It is the first of these within
// maxLength: the operationId; the function name and the literal words of the path; the same without the words that all paths of
// that function name have. isShortened is true for the last, which needs a hash because it depends on other operations.
func (a *API) qualifyFunctionName(o *Operation, maxLength int) (name string, isShortened bool) {
	if name = naming.SanitizeToolName(o.ID); len(name) <= maxLength {
		return name, false
	}
	function, words := trimFastAPISuffix(o), listPathWords(o)
	join := func(words []string) string { return naming.SanitizeToolName(function + " " + strings.Join(words, " ")) }
	if name = join(words); len(name) <= maxLength {
		return name, false
	}
	commonWords := a.getCommonPathWords()[function]
	return join(slices.DeleteFunc(words, func(word string) bool { return slices.Contains(commonWords, word) })), true
}

// findCommonPathWords returns, for each FastAPI function name, the words that the paths of all its operations have.
func (a *API) findCommonPathWords() map[string][]string {
	wordsByFunction := map[string][]string{}
	for _, o := range a.listAllOperations() {
		function, words := trimFastAPISuffix(o), listPathWords(o)
		if common, found := wordsByFunction[function]; found {
			words = slices.DeleteFunc(words, func(word string) bool { return !slices.Contains(common, word) })
		}
		wordsByFunction[function] = words
	}
	return wordsByFunction
}

func listPathWords(o *Operation) []string {
	return strings.FieldsFunc(naming.SanitizeToolName(getPathShape(o.Path)), func(r rune) bool { return r == '_' })
}

// getRouteKey identifies the route of o independently of its path parameter names.
func (o *Operation) getRouteKey() string {
	key := o.Method + " " + getPathShape(o.Path)
	if i := strings.IndexAny(o.Path, "?#"); i > 0 && o.Path[i-1] != '{' {
		key += o.Path[i:]
	}
	return key
}

// wasNameOfOtherRoute reports whether name selected another route than that of o before a reload.
func (a *API) wasNameOfOtherRoute(name string, o *Operation) bool {
	route, found := a.formerRoutes[name]
	return found && route != o.getRouteKey()
}

// collectRoutes returns the route key for each name that has selected an operation of a or of its predecessors.
func (a *API) collectRoutes() map[string]string {
	if a == nil {
		return nil
	}
	routes := make(map[string]string, len(a.Operations))
	for _, o := range a.Operations {
		if o.ID != "" && !o.SharesName(o.ID) {
			routes[o.ID] = o.getRouteKey()
		}
	}
	for _, o := range a.Operations {
		routes[o.Name] = o.getRouteKey()
	}
	maps.Copy(routes, a.formerRoutes)
	return routes
}

// trimFastAPISuffix returns the operationId without the path and method that FastAPI appends to the function name.
func trimFastAPISuffix(o *Operation) string {
	last := strings.LastIndexByte(o.ID, '_')
	if last < 0 {
		return o.ID
	}
	// A route with several methods uses the same method in all its operationIds.
	if method := o.ID[last+1:]; !schema.IsPresent(o.item.Get(method)) {
		return o.ID
	}
	path := strings.Map(func(r rune) rune {
		if r < 0x80 && !ascii.IsAlphanumeric(byte(r)) {
			return '_'
		}
		return r
	}, o.Path)
	if function, ok := strings.CutSuffix(o.ID[:last], path); ok && function != "" {
		return function
	}
	return o.ID
}
