package gateway

import "github.com/openapi-mcp/mcp-gateway/gateway/internal/builtin"

// ScriptMode selects when the script tools are offered. Scripts run in a child process of this executable, so a
// program that enables them must call [RunJQChild].
type ScriptMode string

// The script modes.
const (
	ScriptsOff ScriptMode = "off"
	// ScriptsAuto offers the script tools in search mode.
	ScriptsAuto ScriptMode = "auto"
	ScriptsOn   ScriptMode = "on"
)

// The names of the script tools. Their argument "code" is the body of an async function, in TypeScript or JavaScript.
const (
	ReadScriptTool  = builtin.ReadScriptToolName
	WriteScriptTool = builtin.WriteScriptToolName
)

// MaxScriptBytes is the maximum size of a script's code.
const MaxScriptBytes = builtin.MaxScriptBytes

func (m ScriptMode) isEnabled(isSearchMode bool) bool {
	return m == ScriptsOn || m == ScriptsAuto && isSearchMode
}
