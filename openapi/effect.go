package openapi

import (
	"net/http"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// An Effect is what a call does to the backend's state.
type Effect int

// The effects. The zero value is an unclassified write.
const (
	EffectAction Effect = iota
	EffectRead
	// EffectInferredRead is a POST that its path and its name both mark as a read.
	EffectInferredRead
	EffectCreate
	EffectUpdate
	EffectDestructive
)

// IsRead reports whether the effect is a declared or an inferred read.
func (e Effect) IsRead() bool { return e == EffectRead || e == EffectInferredRead }

// EffectEvidence is the input of [ClassifyEffect].
type EffectEvidence struct {
	// Name is the operationId, or the name of an MCP tool.
	Name string
	// ReadOnly is an explicit declaration, such as readOnlyHint, or nil.
	ReadOnly *bool
	// The remaining fields are set only for an [Operation].
	method, path, summary, description string
	declares201, declares202           bool
}

// ClassifyEffect returns the effect of an operation or tool. The first rule that matches decides.
func ClassifyEffect(evidence EffectEvidence) Effect {
	isDeclared := evidence.ReadOnly != nil
	switch {
	case isDeclared && *evidence.ReadOnly, !isDeclared && isSafeMethod(evidence.method):
		return EffectRead
	case evidence.method == http.MethodDelete:
		return EffectDestructive
	}
	words, isPost := splitEvidence(evidence), evidence.method == http.MethodPost
	switch {
	case isPost && !isDeclared && !evidence.declares201 && !evidence.declares202 && words.indicatesRead(evidence.description):
		return EffectInferredRead
	case words.hasDestructiveWord() && !words.hasCreateVerb():
		return EffectDestructive
	case (isPost || evidence.method == "") && (evidence.declares201 || words.hasCreateVerb()):
		return EffectCreate
	case evidence.method == http.MethodPut, evidence.method == http.MethodPatch:
		return EffectUpdate
	}
	return EffectAction
}

// GetEffect returns what a call of the operation does. It is computed on first use.
func (o *Operation) GetEffect() Effect {
	o.effectOnce.Do(func() { o.effect = ClassifyEffect(o.collectEvidence()) })
	return o.effect
}

// IsTrustedRead reports whether a caller who may only read may call the operation. An inferred read is a heuristic, so it
// qualifies only with [Options.TrustInferredReads].
func (o *Operation) IsTrustedRead() bool {
	return o.GetEffect() == EffectRead || o.GetEffect() == EffectInferredRead && o.api.options.TrustInferredReads
}

// IsAdditive reports whether a call only adds data. It requires a declared 201 and a create verb with no other write verb,
// because either indicator alone also matches an upsert or an upload that overwrites.
func (o *Operation) IsAdditive() bool {
	if o.GetEffect() != EffectCreate {
		return false
	}
	evidence := o.collectEvidence()
	words := splitEvidence(evidence)
	isOtherWrite := func(verb string) bool { return !additiveVerbs[verb] }
	return evidence.declares201 && words.hasCreateVerb() && !words.hasDestructiveWord() &&
		!slices.ContainsFunc(words.findWriteVerbs(), isOtherWrite)
}

func (o *Operation) collectEvidence() EffectEvidence {
	responses := o.node.Get("responses")
	return EffectEvidence{
		Name:   trimFastAPISuffix(o), // the suffix repeats the path, which would count one indicator twice
		method: o.Method, path: o.Path, summary: o.Summary, description: o.Details(), ReadOnly: o.getDeclaredReadOnly(),
		declares201: schema.IsPresent(responses.Get("201")), declares202: schema.IsPresent(responses.Get("202")),
	}
}

// getDeclaredReadOnly returns what x-mcp or [Options.TreatAsRead] declares, in that order, or nil.
func (o *Operation) getDeclaredReadOnly() *bool {
	for _, node := range []*normalize.Node{o.node, o.item} {
		if flag := node.Get("x-mcp").Get("readOnly"); flag.Kind() == normalize.Bool {
			return new(flag.Bool())
		}
	}
	if treatAsRead := o.api.options.TreatAsRead; treatAsRead != nil && treatAsRead(o) {
		return new(true)
	}
	return nil
}

// AllowsOmittingNull reports whether a null may be omitted from the body, or from a parameter if isBody is false, without
// widening the call.
func (e Effect) AllowsOmittingNull(isBody bool) bool {
	return e != EffectDestructive && (e != EffectUpdate || isBody)
}

// AllowsOmittingEmpty is [Effect.AllowsOmittingNull] for "", [] and {}.
func (e Effect) AllowsOmittingEmpty(isBody bool) bool {
	return e.IsRead() || isBody && (e == EffectCreate || e == EffectUpdate)
}
