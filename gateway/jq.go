package gateway

import "github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox"

// A JQRunner evaluates the _jq argument of a tool call. It applies a jq
// expression to one JSON value and returns the outputs as "jq -c" prints them:
// compact JSON, one a line. The expression comes from the caller of the tool,
// so a runner must bound its time and memory and show it no environment or
// files. A gateway without a runner offers no _jq.
type JQRunner = sandbox.JQRunner

// ChildJQ returns a runner that evaluates each expression in a child process
// of this executable, a few at a time, so that no expression can stall or end
// the server. A child is reused, and exits after 30 idle seconds or with the
// program. The program must call [RunJQChild].
func ChildJQ() JQRunner {
	return sandbox.NewJQRunner()
}

// RunJQChild belongs on the first line of main, or of TestMain, in a program
// that uses [ChildJQ] or [Options.Scripts]. It returns at once, except in their
// child process: there it runs expressions and scripts, and exits.
func RunJQChild() {
	sandbox.RunChild()
}
