package gateway

import (
	"context"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// LoadDocument reads an API's spec with the API's credentials, as [New] does, and builds no tools.
// opts may be nil.
func LoadDocument(ctx context.Context, api API, opts *Options) (*normalize.Document, error) {
	resolved, err := opts.applyDefaults()
	if err != nil {
		return nil, err
	}
	g := &Gateway{opts: resolved}
	api.Name = "" // as for the only API of a Gateway
	s, err := g.newSpecSource(api, 0)
	if err != nil {
		return nil, err
	}
	defer s.client.Close()
	document, _, err := g.readSpec(ctx, s, specSnapshot{})
	if err != nil {
		return nil, s.addAPIName(err)
	}
	return document, nil
}
