package refs

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/fetch"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

const maxFiles = 20_000

// Linker rewrites every reference to point to a component. A target in another file, or nested inside another node,
// is hoisted: it becomes a component.
//
// Files are read and targets hoisted only before FinishLoading. After that, only the caches guarded by mu change.
type Linker struct {
	Entry      *syntax.Source
	Root       syntax.Value // before normalization, with overlays applied
	IsSwagger  bool
	readSource func(*url.URL) (*syntax.Source, error) // nil after FinishLoading

	files        map[string]loadedFile
	declared     map[componentKey]bool   // by their original names
	usedNames    map[componentKey]bool   // declared, renamed and hoisted
	lastSuffixes map[componentKey]int    // the last numeric suffix appended to each conflicting name
	renamed      map[componentKey]string // the replacements for names that OpenAPI does not allow
	targetNames  map[hoistKey]string
	Hoisted      syntax.ValueList // each with its component name as key, and its node type

	mu           sync.Mutex
	childIndexes map[syntax.ContainerID]map[string]*syntax.Value
	chainEnds    map[syntax.ContainerID]chainEnd
}

type loadedFile struct {
	source *syntax.Source
	err    error
}

type componentKey struct {
	nodeType oas.NodeType
	name     string
}

type hoistKey struct {
	source     *syntax.Source
	tokenIndex uint32
	nodeType   oas.NodeType
}

// NewLinker returns a linker for the spec entry. readSource loads a referenced file.
func NewLinker(entry *syntax.Source, swagger bool, read func(*url.URL) (*syntax.Source, error)) *Linker {
	l := &Linker{
		Entry: entry, Root: entry.GetValue("", 0), IsSwagger: swagger, readSource: read, files: map[string]loadedFile{},
		declared: map[componentKey]bool{}, usedNames: map[componentKey]bool{}, lastSuffixes: map[componentKey]int{}, renamed: map[componentKey]string{},
		targetNames: map[hoistKey]string{}, childIndexes: map[syntax.ContainerID]map[string]*syntax.Value{}, chainEnds: map[syntax.ContainerID]chainEnd{},
	}
	if entry.BaseURL != nil {
		l.files[getFileKey(entry.BaseURL)] = loadedFile{source: entry}
	}
	return l
}

// SetRoot replaces the root against which JSON Pointers are resolved.
func (l *Linker) SetRoot(root syntax.Value) {
	l.Root = root
	clear(l.childIndexes)
	clear(l.chainEnds)
}

// GetBaseSource returns the source against which the references in src are resolved.
func (l *Linker) GetBaseSource(src *syntax.Source) *syntax.Source {
	if src.IsOverlay {
		return l.Entry
	}
	return src
}

func (l *Linker) getRootValue(src *syntax.Source) syntax.Value {
	if src == l.Entry {
		return l.Root
	}
	return src.GetValue("", 0)
}

func getFileKey(u *url.URL) string {
	if fetch.IsFile(u) {
		return fetch.ResolveSymlinks(fetch.ToFilePath(u)) // a symbolic link to a parent directory would otherwise produce unbounded keys
	}
	return u.String()
}

func (l *Linker) loadFile(u *url.URL) (*syntax.Source, error) {
	file, ok := l.files[u.String()]
	if ok {
		return file.source, file.err
	}
	if l.IsLoaded() {
		return nil, errTargetNotFound
	}
	key := getFileKey(u)
	if file, ok = l.files[key]; !ok && len(l.files) > 2*maxFiles {
		file.err = fmt.Errorf("the spec has more than %d files", maxFiles)
	} else if !ok {
		file.source, file.err = l.readSource(u)
	}
	l.files[key], l.files[u.String()] = file, file
	return file.source, file.err
}

// getRefPrefix returns the $ref prefix that the spec's version uses for components of type t.
func (l *Linker) getRefPrefix(t oas.NodeType) string {
	switch {
	case !l.IsSwagger:
		return oas.GetComponentPrefix(t)
	case t == oas.Schema:
		return "#/definitions/"
	case t == oas.Parameter:
		return "#/parameters/"
	case t == oas.Response:
		return "#/responses/"
	default:
		return "#/none/" // Swagger has no such components
	}
}

// isComponentRef reports whether ref points directly to a component of type t.
func (l *Linker) isComponentRef(ref string, t oas.NodeType) bool {
	name, ok := strings.CutPrefix(ref, l.getRefPrefix(t))
	return ok && !strings.Contains(name, "/")
}

// LinkRef returns the component reference that replaces ref, and its target before normalization. The reference is ""
// if the target must be inlined.
func (l *Linker) LinkRef(ref syntax.Value, t oas.NodeType) (local string, target syntax.Value, err error) {
	if t == oas.Schema && l.NeedsCanonicalization(ref) {
		ref = l.canonicalizeRef(ref)
	}
	if target, err = l.resolveRef(ref); err != nil || !t.IsComponent() {
		return "", target, err
	}
	if t == oas.Schema {
		if target.Kind != syntax.Object && target.Kind != syntax.Bool {
			return "", target, errors.New("the target is not a schema")
		}
		if _, err := l.FollowRefs(target); errors.Is(err, errRefCycle) {
			return "", target, err
		}
	}
	name := l.getOrHoistComponent(ref, target, t)
	if name == "" {
		return "", target, nil
	}
	if rest, ok := strings.CutPrefix(ref.Scalar, oas.GetComponentPrefix(t)); ok && rest == name {
		return ref.Scalar, target, nil // the common case, without an allocation
	}
	return oas.GetComponentPrefix(t) + name, target, nil
}

// isAnyComponentRef reports whether ref points directly to a component of any type.
func (l *Linker) isAnyComponentRef(ref string) bool {
	for _, t := range []oas.NodeType{oas.Schema, oas.Parameter, oas.Response, oas.Example, oas.Header, oas.RequestBody} {
		if l.isComponentRef(ref, t) {
			return true
		}
	}
	return false
}

// canonicalizeRef converts a bare schema name, or a schema reference in the syntax of another OpenAPI version, to a
// reference to that component. It returns a missing value for other forms.
func (l *Linker) canonicalizeRef(ref syntax.Value) syntax.Value {
	name := ref.Scalar
	for _, prefix := range []string{oas.GetComponentPrefix(oas.Schema), "#/definitions/", "#/components/schema/", "#/components/", "#/schemas/", "#/$defs/"} {
		name = strings.TrimPrefix(name, prefix)
	}
	if l.GetBaseSource(ref.Source) != l.Entry || !l.declared[componentKey{oas.Schema, name}] || strings.ContainsAny(name, "/#") {
		return syntax.Value{}
	}
	return ref.NewString("$ref", l.getRefPrefix(oas.Schema)+name)
}

// NeedsCanonicalization reports whether a schema reference resolves only after canonicalizeRef.
func (l *Linker) NeedsCanonicalization(ref syntax.Value) bool {
	if l.isComponentRef(ref.Scalar, oas.Schema) || !l.canonicalizeRef(ref).IsPresent() {
		return false
	}
	if !strings.ContainsAny(ref.Scalar, "#.") {
		return true
	}
	_, err := l.resolveRef(ref)
	return err != nil
}

// ContainsString reports whether the spec, a referenced file or an applied overlay contains substring.
func (l *Linker) ContainsString(substring string) bool {
	sources := map[*syntax.Source]bool{l.Entry: true}
	for _, file := range l.files {
		sources[file.source] = true
	}
	collectSources(l.Root, sources)
	for src := range sources {
		if src != nil && strings.Contains(src.Data, substring) {
			return true
		}
	}
	return false
}

// collectSources adds the source of v, and those of the descendants that an overlay wrote.
func collectSources(v syntax.Value, sources map[*syntax.Source]bool) {
	sources[v.Source] = true
	if v.Rebuilt != nil {
		for _, child := range *v.Rebuilt {
			collectSources(child, sources)
		}
	}
}

// FinishLoading stops the linker from reading files and hoisting targets.
func (l *Linker) FinishLoading() { l.readSource = nil }

// IsLoaded reports whether FinishLoading was called.
func (l *Linker) IsLoaded() bool { return l.readSource == nil }

// ListNonComponentRefs returns the token indexes of the references in src that may need a file read or a target hoisted.
func (l *Linker) ListNonComponentRefs(src *syntax.Source) []uint32 {
	return src.FilterRefs(func(ref string) bool { return l.GetBaseSource(src) != l.Entry || !l.isAnyComponentRef(ref) })
}
