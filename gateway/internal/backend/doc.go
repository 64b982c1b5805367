// Package backend sends an operation's request to the API and reads the response.
//
// A [Client] has the lifetime of the gateway and owns the connections. A [Binding] associates it with one loaded spec.
// [Binding.SendRequest] adds credentials, retries, follows redirects and reads the body, with three invariants:
//
//   - A write is resent only if it cannot have taken effect.
//   - Credentials are sent only to the trusted origins, which the first loaded spec determines.
//   - Secrets are masked in every response and error.
package backend
