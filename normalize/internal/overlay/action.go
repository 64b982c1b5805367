package overlay

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/theory/jsonpath"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/fetch"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// maxWrittenValues limits the total number of values that all overlays write.
const maxWrittenValues = 250_000

var errOverlayBomb = errors.New("the overlays write more than the limit of 250,000 values")

// ErrUnmatchedRestriction is the error for an action that removes or hides a node which the spec does not have.
var ErrUnmatchedRestriction = errors.New("an action that removes or hides must match; correct the target or delete the action")

// ApplyAll returns root, the spec before normalization, with the overlays at locations applied in order.
func ApplyAll(ctx context.Context, r *fetch.Reader, root syntax.Value, locations []string) (syntax.Value, error) {
	e := documentEditor{reader: r}
	for _, location := range locations {
		e.root = &mutableNode{value: root}
		if err := e.applyOverlay(ctx, location); err != nil {
			return syntax.Value{}, err
		}
		root = e.root.buildValue()
	}
	return root, nil
}

// applyOverlay applies the OpenAPI Overlay 1.0 or 1.1 at location to e.root.
func (e *documentEditor) applyOverlay(ctx context.Context, location string) error {
	u, err := fetch.ParseLocation(location)
	if err != nil {
		return err
	}
	src, err := e.reader.OpenSource(ctx, u, nil)
	if err != nil {
		return err
	}
	src.IsOverlay = true
	overlay := src.GetValue("", 0)
	declared, actions := overlay.GetProperty("overlay").ToString(), overlay.GetProperty("actions")
	switch {
	case src.HasMoreDocuments:
		return overlay.NewError(`the file has several YAML documents, separated by "---"; put each overlay in its own file`)
	case !declared.IsPresent():
		return overlay.NewError(`not an OpenAPI Overlay: it has no "overlay" version`)
	case !strings.HasPrefix(declared.Scalar, "1."):
		return declared.NewError("Overlay version %q is not supported; 1.0 and 1.1 are", syntax.TruncateString(declared.Scalar))
	case len(actions.ListItems()) == 0:
		return syntax.SelectFirstPresent(actions, overlay).NewError(`the overlay has no "actions" array`)
	}
	for _, action := range actions.ListItems() {
		if err := e.applyAction(action); err != nil {
			return err
		}
	}
	return nil
}

// documentEditor applies overlay actions to a document.
type documentEditor struct {
	reader            *fetch.Reader
	writtenValueCount int // total of all overlays
	root              *mutableNode
}

func (e *documentEditor) applyAction(action syntax.Value) error {
	remove, update, from := action.GetProperty("remove"), action.GetProperty("update"), action.GetProperty("copy")
	if remove.IsPresent() && remove.Kind != syntax.Bool {
		return remove.NewError(`"remove" is %s, not true or false`, remove.FormatBrief())
	}
	targets, err := e.selectNodes(syntax.SelectFirstPresent(action.GetProperty("target"), action), "target")
	if err != nil {
		return err
	}
	if len(targets) == 0 {
		if err := e.reportUnmatched(action); err != nil {
			return err
		}
	}
	if remove.IsTrue() {
		return e.removeTargets(action, targets)
	}
	if from.IsPresent() && !update.IsPresent() {
		sources, err := e.selectNodes(from, "copy")
		if err != nil {
			return err
		}
		if len(sources) != 1 {
			return from.NewError(`"copy" must match one value, and matches %d`, len(sources))
		}
		update = sources[0].buildValue()
	}
	if !update.IsPresent() {
		return checkActionKeys(action)
	}
	for _, target := range targets {
		if err := e.chargeLimits(update, target.getDepth()); err != nil {
			return action.NewError("%w", err)
		}
		if err := target.applyUpdate(update); err != nil {
			return err
		}
	}
	return nil
}

// reportUnmatched handles an action whose target matches nothing. That is an error if the action is a restriction,
// since a misspelled target would leave the operation exposed.
func (e *documentEditor) reportUnmatched(action syntax.Value) error {
	target := syntax.TruncateString(action.GetProperty("target").Scalar)
	switch {
	case !action.GetProperty("remove").IsTrue() && !hasRestriction(action.GetProperty("update").WithKey(target)):
		file, line := action.GetPosition()
		e.reader.Diagnostics = append(e.reader.Diagnostics, diagnostic.Entry{Kind: diagnostic.Ignored, File: file, Line: line,
			Message: "the overlay's target " + target + " matches nothing"})
		return nil
	case len(e.reader.Unread) > 0:
		return action.NewError("the overlay's target %s matches nothing, and %d referenced files could not be read", target, len(e.reader.Unread))
	}
	return action.NewError("the overlay's target %s matches nothing: %w", target, ErrUnmatchedRestriction)
}

// hasRestriction reports whether v contains an x-mcp value that hides a node or marks an operation as a write. The
// key of v may be the JSONPath expression that selects it.
func hasRestriction(v syntax.Value) bool {
	if !strings.HasSuffix(strings.TrimRight(v.Key, `'"]`), "x-mcp") {
		return slices.ContainsFunc(v.ListChildren(), hasRestriction)
	}
	readOnly := v.GetProperty("readOnly")
	return v.Kind != syntax.Object && !v.IsTrue() || v.GetProperty("hidden").IsPresent() || readOnly.IsPresent() && !readOnly.IsTrue()
}

// checkActionKeys rejects an unknown key, which may be a misspelled "remove", in an action that changes nothing.
func checkActionKeys(action syntax.Value) error {
	for _, property := range action.ListProperties() {
		if !property.IsExtension() && !slices.Contains([]string{"target", "description", "remove"}, property.Key) {
			return property.NewError(`the action has the unknown key %q; expected "update", "copy" or "remove"`, syntax.TruncateString(property.Key))
		}
	}
	return nil
}

// chargeLimits counts v, which is to be written at the given nesting depth, toward the value, size and depth limits.
// Without them, each action could double the document.
func (e *documentEditor) chargeLimits(v syntax.Value, depth int) error {
	e.writtenValueCount++
	e.reader.UsedBytes += int64(len(v.Key) + len(v.Scalar))
	switch {
	case e.writtenValueCount > maxWrittenValues:
		return errOverlayBomb
	case e.reader.UsedBytes > syntax.MaxBytes:
		return syntax.ErrTooLarge
	case v.Kind >= syntax.Array && depth >= syntax.MaxDepth:
		return syntax.ErrTooDeep
	}
	for _, child := range v.ListChildren() {
		if err := e.chargeLimits(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// selectNodes returns the distinct nodes that a JSONPath expression selects, in a deterministic order.
func (e *documentEditor) selectNodes(expression syntax.Value, name string) ([]*mutableNode, error) {
	if expression.Kind != syntax.String {
		return nil, expression.NewError("an action needs a JSONPath expression as its %q", name)
	}
	query, err := jsonpath.Parse(expression.Scalar)
	if err != nil {
		return nil, expression.NewError("%s %q is not a valid RFC 9535 JSONPath: %w", name, syntax.TruncateString(expression.Scalar), err)
	}
	located := query.SelectLocated(e.root.getGoValue()).Deduplicate()
	located.Sort()
	found := make([]*mutableNode, len(located))
	for i, node := range located {
		found[i] = e.root
		for _, step := range node.Path {
			found[i] = found[i].getChild(step)
		}
	}
	return found, nil
}

func (e *documentEditor) removeTargets(action syntax.Value, targets []*mutableNode) error {
	parents := map[*mutableNode]bool{}
	for _, target := range targets {
		if target.parent == nil {
			return action.NewError("an action cannot remove the document root")
		}
		target.isRemoved, parents[target.parent] = true, true
	}
	for parent := range parents {
		parent.children = slices.DeleteFunc(parent.children, func(n *mutableNode) bool { return n.isRemoved })
		parent.index = nil
		parent.invalidateCache()
	}
	return nil
}
