// Package openapi converts a normalized document to operations that can be offered as tools, and builds their HTTP requests.
//
// [New] reads only names, routes and security. Everything else about an [Operation] is computed on first use, so a large API
// loads quickly. All methods are safe for concurrent use.
//
// # Arguments
//
// An operation takes one flat object: its parameters and the properties of an object body. Any other body is the single argument
// "body".
//
// # Schemas
//
// [Operation.InputSchema] is the full JSON Schema 2020-12 for validating calls. [Operation.PlainSchema] is the one to advertise:
// inlined, merged, without the keywords that some clients reject, and pruned to about 5 KB.
//
// # Requests
//
// [Operation.Request] serializes arguments. It opens no connection, adds no credentials and does not validate against the schema.
// It rejects arguments that would change the target of the request, such as a path value of "..", a path value that matches
// another operation's route, a line break in a header, or an empty array that filters a write.
//
// # Differences from OpenAPI
//
// A null parameter or form field is omitted, whereas the style table specifies an empty value. The deepObject style supports
// nesting, and indexes array items. Exploded cookies are joined with "; " in the form style too.
package openapi
