package refs

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// RegisterComponents records the names of the declared components, and allocates replacements for invalid names.
func (l *Linker) RegisterComponents() {
	for _, f := range oas.ComponentFields {
		t, _ := f.NodeType.GetElementType()
		hops := maxHops
		section, _ := l.walkPointer(l.Root, path.Clean(l.getRefPrefix(t)[1:]), &hops)
		properties := section.ListProperties()
		for _, v := range properties {
			l.declared[componentKey{t, v.Key}], l.usedNames[componentKey{t, v.Key}] = true, true
		}
		for _, v := range properties {
			name := v.Key
			if t != oas.SecurityScheme && oas.SanitizeComponentName(name) != name {
				name = l.allocateName(t, name)
				l.renamed[componentKey{t, v.Key}] = name
			}
			if key := (hoistKey{v.Source, v.TokenIndex, t}); l.targetNames[key] == "" {
				l.targetNames[key] = name
			}
		}
	}
}

// getOrHoistComponent returns the component name of target, and hoists target if necessary. It returns "" if target
// must be inlined.
func (l *Linker) getOrHoistComponent(ref, target syntax.Value, t oas.NodeType) string {
	local := l.GetBaseSource(ref.Source) == l.Entry && strings.HasPrefix(ref.Scalar, "#")
	if local && l.isComponentRef(ref.Scalar, t) {
		if name, ok := l.renamed[componentKey{t, target.Key}]; ok {
			return name
		}
		if l.declared[componentKey{t, target.Key}] {
			return target.Key
		}
	}
	key := hoistKey{target.Source, target.TokenIndex, t}
	if name, ok := l.targetNames[key]; ok || l.IsLoaded() || local && l.isAnyComponentRef(ref.Scalar) && !l.isComponentRef(ref.Scalar, t) {
		return name
	}
	l.targetNames[key] = l.allocateName(t, suggestName(ref.Scalar))
	target.Key, target.NodeType = l.targetNames[key], t
	l.Hoisted = append(l.Hoisted, target)
	return target.Key
}

func (l *Linker) allocateName(t oas.NodeType, preferredName string) string {
	stem := componentKey{t, oas.SanitizeComponentName(preferredName)}
	name := stem.name
	for l.usedNames[componentKey{t, name}] {
		l.lastSuffixes[stem]++
		name = stem.name + "_" + strconv.Itoa(l.lastSuffixes[stem]+1)
	}
	l.usedNames[componentKey{t, name}] = true
	return name
}

// suggestName derives a component name from the last meaningful segment of ref.
func suggestName(ref string) string {
	if decoded, err := url.PathUnescape(ref); err == nil {
		ref = decoded
	}
	file, fragment, _ := strings.Cut(ref, "#")
	file, _, _ = strings.Cut(file, "?")
	steps := append([]string{strings.TrimSuffix(path.Base(file), path.Ext(file))}, strings.Split(fragment, "/")...)
	for _, step := range slices.Backward(steps) {
		_, notIndex := strconv.Atoi(step)
		if notIndex != nil && !slices.Contains([]string{"", "schema", "items", "allOf", "anyOf", "oneOf", "content"}, step) && !strings.Contains(step, "~1") {
			return step
		}
	}
	return "Shared"
}

// GetNewName returns the replacement for a component name that OpenAPI does not allow.
func (l *Linker) GetNewName(t oas.NodeType, name string) (string, bool) {
	newName, ok := l.renamed[componentKey{t, name}]
	return newName, ok
}
