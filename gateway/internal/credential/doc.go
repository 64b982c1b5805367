// Package credential selects and obtains the credentials for backend requests, and masks them in output.
//
// A [Manager] has the lifetime of the gateway and owns the state that persists across reloads: OAuth tokens, trusted
// origins and the [Secrets] to mask. Each loaded spec has a [SchemeSet], which maps its security schemes to environment
// variables. Each operation has an [AuthorizationPlan], which produces a [Grant] for every call.
//
// This package sends requests only to authorization servers. Package backend applies a grant to a request.
package credential
