package install

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// entrySuffixSeparator joins a variable's name and an entry's name, as in GATEWAY_TOKEN_FOR_SHOP_2.
const entrySuffixSeparator = "_FOR_"

// getSourceName returns the variable of the client's environment that supplies the secret.
func (s Secret) getSourceName() string { return cmp.Or(s.sourceName, s.Name) }

// separateVariables gives the entry entryName its own variables if another entry of a shared config reads the same
// ones, since each API would get the other's secret. It keeps the names that old, which may be nil, uses.
func (c *clientConfig) separateVariables(entryName string, server Server, old table) Server {
	if c.isPrivate {
		return server
	}
	server.Secrets = slices.Clone(server.Secrets)
	for i, secret := range server.Secrets {
		ownName := secret.Name + entrySuffixSeparator + strings.ToUpper(strings.ReplaceAll(entryName, "-", "_"))
		isUserVariable := !isGatewayVariable(secret.Name) && !secret.InSpecURL // the user may share it on purpose
		isTaken := len(c.client.findReaders(c.servers, secret.Name, entryName)) > 0 && !c.client.readsVariable(old, secret.Name)
		if !isUserVariable && (isTaken || c.client.readsVariable(old, ownName)) {
			server.Secrets[i].sourceName = ownName
		}
	}
	return server
}

// findReaders returns the names of the entries, other than excludedName, to which the client passes variable.
func (c Client) findReaders(servers table, variable, excludedName string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(servers)), func(name string) bool {
		entry, _ := servers[name].(table)
		return name == excludedName || !c.readsVariable(entry, variable)
	})
}

func (c Client) readsVariable(entry table, variable string) bool {
	if c.referenceFormat == "" && !c.inheritsVariables {
		forwarded, _ := entry[c.forwardKey].([]any)
		return slices.Contains(forwarded, any(variable))
	}
	env := getEntryEnv(entry)
	return slices.Contains(slices.Collect(maps.Values(env)), any(fmt.Sprintf(cmp.Or(c.referenceFormat, "%s"), variable)))
}
