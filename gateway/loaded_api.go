package gateway

import (
	"context"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// Credential names the variable that configures a security scheme, and reports whether it is set.
type Credential = backend.Credential

// LoadedAPI is an API with the spec that it currently serves. All of it is read-only.
type LoadedAPI struct {
	API      API
	Document *normalize.Document
	// Operations holds every operation of the spec, also those that a filter removes.
	Operations  *openapi.API
	Credentials []Credential
	// Probe reports whether the backend responds. It calls no write.
	Probe func(ctx context.Context) error
	// Served holds the operations that are tools, after every filter.
	Served []*openapi.Operation
}

// Loaded returns the APIs whose specs have loaded, in the order given to [New].
func (g *Gateway) Loaded() []LoadedAPI {
	var loaded []LoadedAPI
	snapshot := g.snapshot.Load()
	for _, spec := range snapshot.specs {
		if spec.LoadError != nil {
			continue
		}
		var served []*openapi.Operation
		for _, operation := range spec.Tools {
			if snapshot.catalog.GetTool(operation.Name) == operation {
				served = append(served, operation.Operation)
			}
		}
		loaded = append(loaded, LoadedAPI{spec.source.api, spec.document, spec.API, spec.binding.ListCredentials(), spec.binding.ProbeBackend, served})
	}
	return loaded
}

// CredentialVariables names the environment variables that can configure a security scheme.
type CredentialVariables = credential.Variables

// Variables returns the variable names of one of the API's credentials.
func (a LoadedAPI) Variables(c Credential) CredentialVariables {
	return credential.GetVariables(a.API.Name, c.Scheme)
}
