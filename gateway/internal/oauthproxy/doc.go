// Package oauthproxy is an OAuth authorization server for MCP clients. It signs each user in at the API's own provider,
// through one application that is registered there.
//
//	client ID      client.go, client_document.go   encoded metadata, or the URL of a metadata document
//	consent        authorize.go, consent.go        validates the request, and asks the user for each authorization
//	callback       callback.go                     seals the provider's code into the client's code
//	tokens         token.go, session.go            redeems codes and refresh tokens at the provider, and seals its tokens
//
// The proxy stores nothing: all state is sealed and held by the browser or the client. A code therefore works once only
// because the provider's code inside it does.
package oauthproxy
