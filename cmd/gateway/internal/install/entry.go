package install

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
)

// Server describes how a client starts the gateway.
type Server struct {
	Name    string // chosen by the user; if empty, derived from Title
	Title   string // the API's title
	Command string // an absolute path
	Args    []string
	// Env contains non-secret variables. Their values may reference one of Secrets as ${NAME}.
	Env     map[string]string
	Secrets []Secret
	// Obsolete contains globs of the variables that must not be inherited from an earlier entry.
	Obsolete []string
}

// Secret is an environment variable whose value must not be shown or shared.
type Secret struct {
	Name      string
	Value     string
	Missing   bool   // the user has given no value
	IsAddress bool   // part of the URL of a spec or backend
	InSpecURL bool   // part of the URL of a spec, and so of the entry's identity
	Purpose   string // completes "NAME is ..."

	sourceName string // the client's variable, if that is not Name
}

// serverEntry is a server in the format of one client's config.
type serverEntry struct {
	client     Client
	server     Server
	args       []any
	env        table
	forwarded  []any
	stored     []string // secrets whose values are in env
	referenced []Secret // secrets that the client's environment or the user must supply
	missing    []Secret // secrets without a value
}

// newEntry includes the values of secrets only if isPrivate is true. It keeps the variables that the user added to old,
// an earlier entry for the same API.
func newEntry(client Client, server Server, isPrivate bool, old table) *serverEntry {
	e := &serverEntry{client: client, server: server, args: []any{}, env: table{}}
	maps.Copy(e.env, getEntryEnv(old))
	maps.DeleteFunc(e.env, func(name string, _ any) bool {
		return server.isObsolete(strings.TrimPrefix(name, sourceVariablePrefix))
	})
	if names, ok := old[client.forwardKey].([]any); ok {
		e.forwarded = slices.DeleteFunc(slices.Clone(names), func(name any) bool { return server.isObsolete(fmt.Sprint(name)) })
	}
	for _, secret := range server.Secrets {
		e.addSecret(secret, isPrivate)
	}
	for name, value := range server.Env {
		e.env[name] = client.escapeValue(value)
	}
	for _, arg := range server.Args {
		e.args = append(e.args, client.escapeValue(arg))
	}
	delete(e.env, escapedVariable)
	if text := fmt.Sprint(e.args, e.env); unescapeValue(text) != text {
		e.env[escapedVariable] = "1"
	}
	return e
}

func (s Server) isObsolete(variable string) bool {
	return slices.ContainsFunc(s.Obsolete, func(glob string) bool {
		matched, _ := path.Match(glob, variable) // a malformed glob matches nothing
		return matched
	})
}

func (e *serverEntry) addSecret(secret Secret, isPrivate bool) {
	switch old, _ := e.env[secret.Name].(string); {
	case isPrivate && !secret.Missing:
		e.env[secret.Name] = e.client.escapeValue(secret.Value)
		delete(e.env, sourceVariablePrefix+secret.Name)
		e.stored = append(e.stored, secret.Name)
	case isPrivate:
		if old == "" {
			e.missing = append(e.missing, secret)
		}
	case e.client.referenceFormat != "":
		e.env[secret.Name] = fmt.Sprintf(e.client.referenceFormat, secret.getSourceName())
		e.referenced = append(e.referenced, secret)
	case e.client.inheritsVariables:
		delete(e.env, secret.Name)
		e.env[sourceVariablePrefix+secret.Name] = secret.getSourceName()
		e.referenced = append(e.referenced, secret)
	case e.client.forwardKey != "":
		delete(e.env, secret.Name)
		if secret.sourceName != "" { // the client forwards a variable only under its own name
			e.env[sourceVariablePrefix+secret.Name] = secret.sourceName
		}
		if !slices.Contains(e.forwarded, any(secret.getSourceName())) {
			e.forwarded = append(e.forwarded, secret.getSourceName())
		}
		e.referenced = append(e.referenced, secret)
	default:
		e.env[secret.Name] = old
		e.referenced = append(e.referenced, secret)
	}
}

// listFields returns the keys that install manages, with the types that decodeTable produces.
func (e *serverEntry) listFields() []entryField {
	var fields []entryField
	if e.client.entryType != "" {
		fields = append(fields, entryField{"type", e.client.entryType})
	}
	env, forwarded := entryField{key: "env"}, entryField{key: e.client.forwardKey}
	if len(e.env) > 0 {
		env.value = e.env
	}
	if len(e.forwarded) > 0 {
		forwarded.value = e.forwarded
	}
	if e.client.hasCommandArray {
		return append(fields, entryField{"command", append([]any{e.server.Command}, e.args...)}, entryField{"environment", env.value})
	}
	fields = append(fields, entryField{"command", e.server.Command}, entryField{"args", e.args}, env)
	if forwarded.key != "" {
		fields = append(fields, forwarded)
	}
	return fields
}

// listNextSteps returns the manual steps that this entry requires.
func (e *serverEntry) listNextSteps() []string {
	var steps []string
	for _, secret := range e.missing {
		steps = append(steps, fmt.Sprintf("%s is %s. If your calls need it, set it and run this command again.", secret.Name, secret.Purpose))
	}
	for _, secret := range e.referenced {
		where := "Set it in the environment that " + e.client.Title + " starts in"
		if e.client.referenceFormat == "" && e.client.forwardKey == "" && !e.client.inheritsVariables {
			where = `Fill it in under "env"`
		}
		steps = append(steps, fmt.Sprintf("%s is %s. %s: its value is not in the entry.", secret.getSourceName(), secret.Purpose, where))
	}
	if command := e.server.Command; e.client.escapeValue(command) != command {
		steps = append(steps, fmt.Sprintf("If the server does not start, move %s: %s may read a part of that path as a variable.", command, e.client.Title))
	}
	return steps
}

// listVariableConflicts warns of a variable that the client passes to two servers, since each API would get the other's
// secret.
func (e *serverEntry) listVariableConflicts(own string, servers table) []string {
	var steps []string
	for _, secret := range e.referenced {
		for _, name := range e.client.findReaders(servers, secret.getSourceName(), own) {
			steps = append(steps, fmt.Sprintf("The server %s gets %s too. If it needs another value, change that in the file, "+
				"or install both APIs from one --config, which gives each its own variables.", name, secret.getSourceName()))
		}
	}
	return steps
}

// getEntryCommand returns the program and arguments of a decoded entry of any client.
func getEntryCommand(entry table) (program string, args []any) {
	if words, _ := entry["command"].([]any); len(words) > 0 {
		program, _ = words[0].(string)
		return program, words[1:]
	}
	program, _ = entry["command"].(string)
	args, _ = entry["args"].([]any)
	return program, args
}

// getEntryEnv returns the variables of a decoded entry of any client, or nil.
func getEntryEnv(entry table) table {
	if env, ok := entry["environment"].(table); ok {
		return env
	}
	env, _ := entry["env"].(table)
	return env
}

// getFlagValues returns the values of the named flags in a decoded entry, from its arguments and variables.
func getFlagValues(entry table, flags ...string) []string {
	_, args := getEntryCommand(entry)
	env := getEntryEnv(entry)
	var found []string
	for _, flag := range flags {
		for i := 1; i < len(args); i++ {
			if value, ok := args[i].(string); ok && args[i-1] == "--"+flag {
				found = append(found, value)
			}
		}
		if value, ok := env[config.FormatVariableName(flag)].(string); ok {
			found = append(found, value)
		}
	}
	return found
}
