// Package confirm holds a call until its user has approved it.
//
// [NewMiddleware] decides which calls need approval and builds the [Prompt]. An [Approver] gets the answer: from a
// callback, or from an MCP client, which returns it in a second request together with a state from [StateIssuer].
package confirm
