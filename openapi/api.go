package openapi

import (
	"cmp"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schemagen"
)

// Options adjusts how operations become tools. The zero value is ready to use.
type Options struct {
	// Prefix starts every tool name, and counts toward the limit on its length.
	Prefix string
	// Reserved lists tool names that no operation may use.
	Reserved []string
	// Set gives arguments fixed values, by argument name or by the name in the spec. Such an argument is always sent, is
	// omitted from the schemas, and is rejected in a call.
	Set map[string]string
	// KeepSlashes names path parameters whose values may span several segments.
	KeepSlashes []string
	// FixedHeaders names headers that the caller supplies. They do not become arguments.
	FixedHeaders []string
	// FilesDir is the absolute path of the file system given to [Operation.Request]. With it, a "file:" argument may be an
	// absolute path.
	FilesDir string
	// Local lists arguments that the caller handles itself.
	Local []LocalArgument
	// TreatAsRead, if set, declares operations to be reads. An x-mcp readOnly value takes precedence. It may be called
	// concurrently, and must not call [Operation.GetEffect].
	TreatAsRead func(*Operation) bool
	// TrustInferredReads makes [Operation.IsTrustedRead] true for inferred reads too.
	TrustInferredReads bool
	// IsFilteredOut, if set, reports the operations that the caller does not serve. No path value may route to one, and
	// [Options.Set] need not be enforceable in one. It may be called concurrently.
	IsFilteredOut func(*Operation) bool
	// Previous is the API that this one replaces in a reload. No name used by it or its predecessors is reassigned to another
	// route.
	Previous *API

	// restriction is set by [API.WithRestriction].
	restriction Restriction
}

// A LocalArgument is part of every full schema and of the plain schema of reads. [Operation.Request] ignores it.
type LocalArgument struct {
	Name   string
	Schema []byte
	// AppliesTo, if set, keeps it in the plain schema only if it accepts the WireName of one of the operation's arguments.
	AppliesTo func(wireName string) bool
}

// An API is the set of operations in one document. Treat it as read-only.
type API struct {
	Title   string
	Version string
	// Instructions introduces the API to a model, in plain text.
	Instructions string
	// Operations is in document order, and excludes hidden operations.
	Operations []*Operation
	Schemes    []*Scheme

	doc     *normalize.Document
	specURL *url.URL
	options Options
	config  binding.Config
	// idleGenerators is the pool of acquireGenerator.
	idleGenerators chan *schemagen.Generator
	// hidden contains the operations that x-mcp hides.
	hidden []*Operation
	// hasParameterExtension reports whether some parameter has an x-mcp value.
	hasParameterExtension bool
	// formerRoutes maps the tool names and operationIds of earlier versions of the spec to their route keys.
	formerRoutes map[string]string
	// getCommonPathWords caches findCommonPathWords.
	getCommonPathWords func() map[string][]string
	// hasValidFixedType has each fixed name that an operation uses, and whether its value fits one of them.
	hasValidFixedType map[string]bool

	dialectOnce      sync.Once
	dialect          dialect
	matchersOnce     sync.Once
	matchersByMethod map[string][]*pathMatcher
}

// New lists the operations of doc. opts may be nil. It fails if an x-mcp value is invalid, or if a name in [Options.Set] matches
// no argument, cannot be enforced, or has a value of the wrong type.
func New(doc *normalize.Document, opts *Options) (*API, error) {
	extensions := doc.FindExtensions("x-mcp")
	if err := checkExtensions(doc, extensions); err != nil {
		return nil, err
	}
	info := doc.Root().Get("info")
	api := &API{Title: info.Get("title").Text(), Version: info.Get("version").Text(), doc: doc, specURL: parseSpecURL(doc.Location)}
	api.idleGenerators = make(chan *schemagen.Generator, maxIdleGenerators)
	api.hasParameterExtension = slices.ContainsFunc(extensions, func(e normalize.Extension) bool { return e.Owner == normalize.OwnerParameter })
	api.setOptions(*cmp.Or(opts, &Options{}))
	api.Instructions = plaintext.JoinParagraphs(plaintext.MaxDescriptionBytes, api.Title, doc.Summary, info.Get("description").Text())
	api.readOperations(api.readSchemes())
	api.nameOperations()
	if err := cmp.Or(api.checkFixedArguments(), api.checkHiddenParameters()); err != nil {
		return nil, err
	}
	return api, nil
}

func (a *API) setOptions(opts Options) {
	a.options, a.config = opts, binding.Config{FixedValues: opts.Set, FixedHeaders: opts.FixedHeaders}
	for _, local := range opts.Local {
		a.config.Local = append(a.config.Local, binding.LocalArgument(local))
	}
}

func (a *API) readOperations(schemes map[string]*Scheme) {
	root := a.doc.Root()
	inherited, public := readSecurity(root.Get("security"), schemes)
	preloadOperations(root.Get("paths"))
	for path, item := range root.Get("paths").Members() {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		for method, node := range iterateOperations(item) {
			o := &Operation{
				ID: node.Get("operationId").Text(), Method: method, Path: path,
				Summary:    cmp.Or(node.Get("summary").Text(), item.Get("summary").Text()),
				Tags:       schema.ListStrings(node.Get("tags")),
				Deprecated: node.Get("deprecated").Bool(),
				Security:   inherited, Public: public,
				api: a, item: item, node: node,
			}
			if security := node.Get("security"); security.Kind() == normalize.Array {
				o.Security, o.Public = readSecurity(security, schemes)
			}
			if binding.IsHidden(node, binding.IsHidden(item, false)) {
				a.hidden = append(a.hidden, o)
			} else {
				a.Operations = append(a.Operations, o)
			}
		}
	}
}

// preloadOperations normalizes the path items and their operations in parallel. The nodes cache the results.
func preloadOperations(paths *normalize.Node) {
	const batchSize = 64
	items := make([]*normalize.Node, 0, paths.Len())
	for _, item := range paths.Members() {
		items = append(items, item)
	}
	var workers sync.WaitGroup
	for batch := range slices.Chunk(items, batchSize) {
		workers.Go(func() {
			for _, item := range batch {
				for _, operation := range iterateOperations(item) {
					operation.Len()
				}
			}
		})
	}
	workers.Wait()
}

// listAllOperations returns the operations, followed by the hidden ones.
func (a *API) listAllOperations() []*Operation { return slices.Concat(a.Operations, a.hidden) }

// iterateOperations yields the operations of a path item by HTTP method.
func iterateOperations(item *normalize.Node) iter.Seq2[string, *normalize.Node] {
	return func(yield func(string, *normalize.Node) bool) {
		for key, node := range item.Members() {
			switch key {
			case "get", "put", "post", "delete", "options", "head", "patch", "trace", "query":
				if !yield(strings.ToUpper(key), node) {
					return
				}
			}
		}
		for method, node := range item.Get("additionalOperations").Members() {
			// CONNECT addresses a host, not a path.
			if ascii.IsToken(method) && method != http.MethodConnect && !yield(method, node) {
				return
			}
		}
	}
}

const maxIdleGenerators = 4

// acquireGenerator never blocks. Sequential callers reuse one generator and its caches; concurrent callers each get their own.
func (a *API) acquireGenerator() *schemagen.Generator {
	select {
	case g := <-a.idleGenerators:
		return g
	default:
		return schemagen.NewGenerator(a.doc)
	}
}

func (a *API) releaseGenerator(g *schemagen.Generator) {
	g.Set.ClearUnshared()
	select {
	case a.idleGenerators <- g:
	default:
	}
}
