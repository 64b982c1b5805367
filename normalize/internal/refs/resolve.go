package refs

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// maxHops limits the references that one JSON Pointer may traverse.
const maxHops = 512

var (
	errTargetNotFound = errors.New("the target does not exist")
	errTargetIsRoot   = errors.New("the target is the document root")
	errRefCycle       = errors.New("the reference chain is cyclic")
)

// resolveRef returns the target of ref before normalization.
func (l *Linker) resolveRef(ref syntax.Value) (syntax.Value, error) {
	hops := maxHops
	return l.resolveWithHopLimit(ref, &hops)
}

func (l *Linker) resolveWithHopLimit(ref syntax.Value, hops *int) (syntax.Value, error) {
	if *hops--; *hops < 0 {
		return syntax.Value{}, errRefCycle
	}
	if ref.Kind != syntax.String {
		return syntax.Value{}, errors.New("the $ref value is not a string")
	}
	file, fragment, _ := strings.Cut(strings.TrimSpace(ref.Scalar), "#")
	if file == "" {
		return l.resolveLocal(ref, fragment, hops)
	}
	root, err := l.resolveURI(ref, file)
	if err != nil {
		return syntax.Value{}, err
	}
	return l.resolveFragment(root, fragment, hops)
}

// resolveLocal resolves a fragment-only reference against each root that its author may have intended.
func (l *Linker) resolveLocal(ref syntax.Value, fragment string, hops *int) (syntax.Value, error) {
	from := l.GetBaseSource(ref.Source)
	if isAnchor(fragment) && from == ref.Source {
		return resolveAnchor(from, fragment, ref.TokenIndex)
	}
	target, err := l.resolveFragment(l.getRootValue(from), fragment, hops)
	if err == nil && target.Source == l.Entry && target.TokenIndex == 0 {
		target, err = syntax.Value{}, errTargetIsRoot
	}
	if !errors.Is(err, errTargetNotFound) && !errors.Is(err, errTargetIsRoot) {
		return target, err
	}
	// A schema that has an $id or embedded definitions is a root for its own references.
	for scope := range ref.Source.IterateAncestors(ref.TokenIndex) {
		if !isDefinitionsPointer(fragment) && l.getChild(scope, "$id").Kind != syntax.String {
			continue
		}
		if target, err := l.resolveFragment(scope, fragment, hops); err == nil {
			return target, nil
		}
	}
	// A fragment that was extracted to its own file often still refers to the components of the entry file.
	if from != l.Entry && l.isAnyComponentRef("#"+fragment) {
		return l.resolveFragment(l.Root, fragment, hops)
	}
	return syntax.Value{}, err
}

func isAnchor(fragment string) bool { return fragment != "" && !strings.Contains(fragment, "/") }

func isDefinitionsPointer(fragment string) bool {
	return strings.HasPrefix(fragment, "/$defs/") || strings.HasPrefix(fragment, "/definitions/")
}

// resolveFragment resolves a JSON Pointer or an anchor against root.
func (l *Linker) resolveFragment(root syntax.Value, fragment string, hops *int) (syntax.Value, error) {
	if fragment == "" || fragment == "/" {
		return root, nil
	}
	if isAnchor(fragment) {
		return resolveAnchor(root.Source, fragment, root.TokenIndex)
	}
	if fragment[0] != '/' {
		fragment = "/" + fragment
	}
	if decoded, err := url.PathUnescape(fragment); err == nil && decoded != fragment {
		if target, err := l.walkPointer(root, decoded, hops); err == nil {
			return target, nil
		}
	}
	return l.walkPointer(root, fragment, hops)
}

func (l *Linker) walkPointer(v syntax.Value, pointer string, hops *int) (syntax.Value, error) {
	for name := range jsontext.Pointer(pointer).Tokens() {
		next := l.getChild(v, name)
		for !next.IsPresent() {
			ref := l.getChild(v, "$ref") // a pointer may traverse a reference
			if ref.Kind != syntax.String {
				return syntax.Value{}, errTargetNotFound
			}
			var err error
			if v, err = l.resolveWithHopLimit(ref, hops); err != nil {
				return syntax.Value{}, err
			}
			next = l.getChild(v, name)
		}
		v = next
	}
	return v, nil
}

// getChild looks up a property or array index through a cached index, since many pointers traverse the same
// containers.
func (l *Linker) getChild(v syntax.Value, name string) syntax.Value {
	if v.Kind < syntax.Array {
		return syntax.Value{}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	childIndex, ok := l.childIndexes[v.GetContainerID()]
	if !ok {
		children := v.ListChildren()
		childIndex = make(map[string]*syntax.Value, len(children))
		for i := range children {
			if v.Kind == syntax.Array {
				childIndex[strconv.Itoa(i)] = &children[i]
			} else {
				childIndex[children[i].Key] = &children[i]
			}
		}
		l.childIndexes[v.GetContainerID()] = childIndex
	}
	if child := childIndex[name]; child != nil {
		return *child
	}
	return syntax.Value{}
}

// resolveURI returns the schema whose $id is uri, the document whose $self is uri, or else the root of that file.
func (l *Linker) resolveURI(ref syntax.Value, uri string) (syntax.Value, error) {
	relative, err := url.Parse(strings.ReplaceAll(uri, `\`, "/"))
	if err != nil {
		relative = &url.URL{Path: uri} // a file name with an unescaped %
	}
	from := l.GetBaseSource(ref.Source)
	if tokenIndex, ok := from.FindID(relative, ref); ok {
		if tokenIndex == 0 {
			return l.getRootValue(from), nil
		}
		return from.GetValue("", tokenIndex), nil
	}
	if from.BaseURL != nil {
		relative = from.BaseURL.ResolveReference(relative)
	}
	src, err := l.loadFile(relative)
	if err != nil {
		return syntax.Value{}, err
	}
	return l.getRootValue(src), nil
}

func resolveAnchor(src *syntax.Source, name string, near uint32) (syntax.Value, error) {
	if target := src.FindAnchor(name, near); target.IsPresent() {
		return target, nil
	}
	return syntax.Value{}, errTargetNotFound
}
