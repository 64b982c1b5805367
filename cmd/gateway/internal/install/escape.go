package install

import (
	"os"
	"strings"
)

// escapedVariable signals that the gateway's arguments and environment variables contain placeholders.
//
// Clients expand anything that looks like a variable reference in an entry, and have no escape syntax. So the
// characters that start a reference are written as placeholders, which [RestoreProcess] restores.
const escapedVariable = "GATEWAY_ESCAPED"

// sourceVariablePrefix marks a reference that the gateway resolves itself, for a client that cannot rename a
// variable: GATEWAY_FROM_A=B gives A the value of B.
const sourceVariablePrefix = "GATEWAY_FROM_"

const (
	brace   = "[left-brace]"
	dollar  = "[dollar]"
	percent = "[percent]"
	bracket = "[bracket]" // escapes the "[" of a placeholder that occurs literally in the input
)

// escapeValue returns a string in which the client expands nothing.
func (c Client) escapeValue(text string) string {
	for _, placeholder := range []string{bracket, dollar, percent, brace} {
		text = strings.ReplaceAll(text, placeholder, bracket+placeholder[1:])
	}
	if c.expansionPattern == nil {
		return text
	}
	placeholders := strings.NewReplacer("${", dollar+"{", "$", dollar, "%", percent, "{", brace)
	return c.expansionPattern.ReplaceAllStringFunc(text, placeholders.Replace)
}

func unescapeValue(text string) string {
	return strings.NewReplacer(dollar, "$", percent, "%", brace, "{", bracket, "[").Replace(text)
}

// RestoreProcess gives os.Args and the environment the values that were installed, if an entry started this process.
func RestoreProcess() {
	unescapeProcess()
	resolveSourceVariables()
	restoreSavedSecrets()
}

func resolveSourceVariables() {
	for _, variable := range os.Environ() {
		if reference, isReference := strings.CutPrefix(variable, sourceVariablePrefix); isReference {
			name, sourceName, _ := strings.Cut(reference, "=")
			os.Setenv(name, os.Getenv(sourceName))
		}
	}
}

func unescapeProcess() {
	if os.Getenv(escapedVariable) == "" {
		return
	}
	os.Unsetenv(escapedVariable)
	for i, arg := range os.Args[1:] {
		os.Args[1+i] = unescapeValue(arg)
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if plain := unescapeValue(value); plain != value {
			os.Setenv(name, plain)
		}
	}
}
