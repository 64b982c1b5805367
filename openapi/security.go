package openapi

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// A Scheme is one of the spec's security schemes.
type Scheme struct {
	// Name is the scheme's key under components.securitySchemes.
	Name string
	// Type is apiKey, http, oauth2, openIdConnect or mutualTLS.
	Type        string
	Description string
	// In and Key are the location and parameter name of an apiKey.
	In, Key string
	// HTTPScheme is in lower case, such as "bearer".
	HTTPScheme       string
	OpenIDConnectURL string
	Flows            []Flow
}

// A Flow is one way to get an OAuth 2 token. Its URLs may be relative.
type Flow struct {
	// Kind is clientCredentials, password, authorizationCode, implicit or deviceAuthorization.
	Kind                                   string
	AuthorizationURL, TokenURL, RefreshURL string
	Scopes                                 []string
	// DeviceAuthorizationURL is set for the kind deviceAuthorization.
	DeviceAuthorizationURL string
}

// A Requirement lists schemes that are all required. An empty one allows anonymous calls.
type Requirement []SchemeUse

// A SchemeUse is a scheme with the scopes that an operation needs from it.
type SchemeUse struct {
	Scheme *Scheme
	Scopes []string
}

// readSchemes fills a.Schemes and returns them by name.
func (a *API) readSchemes() map[string]*Scheme {
	byName := map[string]*Scheme{}
	for name, node := range a.doc.Root().Get("components").Get("securitySchemes").Members() {
		node = a.doc.Follow(node)
		scheme := &Scheme{
			Name:             name,
			Type:             node.Get("type").Text(),
			Description:      plaintext.JoinParagraphs(plaintext.MaxDescriptionBytes, node.Get("description").Text()),
			In:               node.Get("in").Text(),
			Key:              node.Get("name").Text(),
			HTTPScheme:       strings.ToLower(node.Get("scheme").Text()),
			OpenIDConnectURL: node.Get("openIdConnectUrl").Text(),
			Flows:            readFlows(node.Get("flows")),
		}
		byName[name] = scheme
		a.Schemes = append(a.Schemes, scheme)
	}
	return byName
}

func readFlows(node *normalize.Node) []Flow {
	var flows []Flow
	for kind, node := range node.Members() {
		if strings.HasPrefix(kind, "x-") {
			continue
		}
		flow := Flow{
			Kind:                   kind,
			AuthorizationURL:       node.Get("authorizationUrl").Text(),
			DeviceAuthorizationURL: node.Get("deviceAuthorizationUrl").Text(),
			TokenURL:               node.Get("tokenUrl").Text(),
			RefreshURL:             node.Get("refreshUrl").Text(),
		}
		for scope := range node.Get("scopes").Members() {
			flow.Scopes = append(flow.Scopes, scope)
		}
		flows = append(flows, flow)
	}
	return flows
}

// readSecurity parses an array of Security Requirement Objects. It skips undefined schemes, for which no credential can be built.
func readSecurity(array *normalize.Node, schemes map[string]*Scheme) (security []Requirement, public bool) {
	for node := range array.Items() {
		requirement := Requirement{}
		for name, scopes := range node.Members() {
			if scheme := schemes[name]; scheme != nil {
				requirement = append(requirement, SchemeUse{Scheme: scheme, Scopes: schema.ListStrings(scopes)})
			}
		}
		if len(requirement) > 0 || node.Len() == 0 {
			security = append(security, requirement)
		}
	}
	return security, array.Kind() == normalize.Array && array.Len() == 0
}

// listAPIKeySchemes returns the API key schemes that o references, or all of them if the spec omits its security.
func (o *Operation) listAPIKeySchemes() []*Scheme {
	var schemes []*Scheme
	if len(o.Security) == 0 && !o.Public {
		schemes = slices.Clone(o.api.Schemes)
	}
	for _, requirement := range o.Security {
		for _, use := range requirement {
			schemes = append(schemes, use.Scheme)
		}
	}
	return slices.DeleteFunc(schemes, func(s *Scheme) bool { return s.Type != "apiKey" })
}
