package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Target is one config file of one client.
type Target struct {
	client Client
	scope  Scope
	host   Host
	path   string
}

// NewTarget locates the config file, which need not exist.
func NewTarget(client string, scope Scope, host Host) (Target, error) {
	found, err := findClient(client)
	if err != nil {
		return Target{}, err
	}
	path, err := found.getConfigPath(host, scope)
	return Target{found, scope, host, path}, err
}

// GetClientName returns the canonical name of the client, which is also the name of its profile.
func (t Target) GetClientName() string { return t.client.Name }

// Outcome is the effect of a command on the file.
type Outcome string

// The outcomes.
const (
	Added     Outcome = "added"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
	Removed   Outcome = "removed"
	Printed   Outcome = "printed"
)

// Report is the result of a command. It contains no secret.
type Report struct {
	Outcome       Outcome  `json:"outcome"`
	Name          string   `json:"name"`
	File          string   `json:"file"`
	Backup        string   `json:"backup,omitempty"`
	StoredSecrets []string `json:"storedSecrets,omitempty"` // the names of secrets whose values are now in the file
	Binary        string   `json:"copiedBinary,omitempty"`  // where a temporary binary was copied
	Steps         []string `json:"steps,omitempty"`         // the remaining manual steps
}

// InstallServer adds the server, or updates the entry for the same API.
func (t Target) InstallServer(server Server) (Report, error) {
	return retryOnConflict(func() (Report, error) { return t.tryInstall(server) })
}

// retryOnConflict repeats an edit if another process modified the file in the meantime.
func retryOnConflict(edit func() (Report, error)) (report Report, err error) {
	const attempts = 20
	for range attempts {
		if report, err = edit(); !errors.Is(err, errConcurrentWrite) {
			break
		}
	}
	return report, err
}

func (t Target) tryInstall(server Server) (Report, error) {
	config, err := t.openConfig()
	if err != nil {
		return Report{}, err
	}
	binary := server.Command
	server.Command = t.host.getPersistentPath(binary)
	if !config.isPrivate {
		if server, err = server.withSpecID(); err != nil {
			return Report{}, err
		}
	}
	newValues := mergeFields(nil, newEntry(t.client, server, config.isPrivate, nil).listFields())
	name, old, err := config.selectEntry(server, newValues)
	if err != nil {
		return Report{}, err
	}
	if !server.hasSameFlags(old, newValues, "base-url") || config.storesOtherValue(old, server, func(s Secret) bool { return s.IsAddress }) {
		server.Obsolete = append(slices.Clip(server.Obsolete), "GATEWAY_*") // another backend must not inherit the credentials
	}
	entry := newEntry(t.client, config.separateVariables(name, server, old), config.isPrivate, old)
	t.assignSavedSecretsID(entry, name)
	text, err := config.encodeWithFields(name, entry.listFields())
	if err != nil {
		return Report{}, err
	}
	savedSecretSteps, err := t.saveSecrets(entry)
	if err != nil {
		return Report{}, err
	}
	report := Report{Outcome: Unchanged, Name: name, File: config.path, StoredSecrets: entry.stored}
	report.Steps = slices.Concat(entry.listNextSteps(), savedSecretSteps, entry.listVariableConflicts(name, config.servers), t.listNextSteps(config, report))
	if server.Command != binary {
		if err := copyBinary(binary, server.Command); err != nil {
			return Report{}, fmt.Errorf("copying the binary that go run built: %w", err)
		}
		report.Binary = server.Command
	}
	if bytes.Equal(text, config.getText()) {
		return report, nil
	}
	if report.Outcome = Added; config.servers[name] != nil {
		report.Outcome = Updated
	}
	report.Backup, err = config.replaceText(text)
	return report, err
}

// selectEntry returns the entry's name, and the existing entry if it serves the same specs. An entry for another API is
// replaced only by name, and its variables are not inherited: they are that API's credentials.
func (c *clientConfig) selectEntry(server Server, newValues table) (name string, same table, err error) {
	for _, name := range slices.Sorted(maps.Keys(c.servers)) {
		entry, _ := c.servers[name].(table)
		if cmp.Or(server.Name, name) != name || !server.hasSameFlags(entry, newValues, "spec", "config") || !isGateway(entry, server) {
			continue
		}
		// A different value in the URL may be a new key or another API, so it replaces the entry only by name.
		if server.Name != "" || !c.hasOtherSpecValues(entry, server) {
			return name, entry, nil
		}
	}
	if server.Name == "" {
		for n := 1; ; n++ {
			name = addNumberSuffix(DeriveServerName(server.Title), n)
			if _, isTaken := c.servers[name]; !isTaken {
				return name, nil, nil
			}
		}
	}
	if entry, _ := c.servers[server.Name].(table); entry != nil && !isGateway(entry, server) {
		return "", nil, fmt.Errorf("%s already has a server named %s that is not the gateway: choose another --name, or uninstall it", c.path, server.Name)
	}
	return server.Name, nil, nil
}

// isGateway reports whether entry starts a gateway, even if the binary has moved.
func isGateway(entry table, server Server) bool {
	command, _ := getEntryCommand(entry)
	return command == server.Command || strings.HasPrefix(command[strings.LastIndexAny(command, `/\`)+1:], "gateway")
}

// listNextSteps returns the manual steps that the file and the client require.
func (t Target) listNextSteps(config *clientConfig, report Report) []string {
	var steps []string
	if len(report.StoredSecrets) > 0 && config.mode&0o044 != 0 && t.host.OS != "windows" {
		steps = append(steps, "The file contains a secret, and its mode lets other users read it: run chmod 600 on it.")
	}
	if text := config.getText(); t.client.strictJSON && len(bytes.TrimSpace(text)) > 0 && !json.Valid(text) {
		steps = append(steps, t.client.Title+" may reject the file's comments or trailing commas. They were kept.")
	}
	if len(report.Name) > maxNameLength || strings.Contains(report.Name, "_") {
		steps = append(steps, fmt.Sprintf("If tools are missing, use a --name of at most %d characters without underscores.", maxNameLength))
	}
	if t.scope == Project {
		return append(steps, cmp.Or(t.client.projectRestartHint, t.client.restartHint))
	}
	return append(steps, t.client.restartHint)
}

// FormatEntry returns a config that contains only this server, without secret values. It accesses no file.
func (t Target) FormatEntry(server Server) ([]byte, Report, error) {
	report := Report{Outcome: Printed, Name: cmp.Or(server.Name, DeriveServerName(server.Title)), File: t.path}
	if persistentPath := t.host.getPersistentPath(server.Command); persistentPath != server.Command {
		server.Command = persistentPath
		report.Steps = []string{"Put a gateway binary at " + persistentPath + ": the one that go run built is temporary."}
	}
	entry := newEntry(t.client, server, false, nil)
	report.Steps = append(report.Steps, entry.listNextSteps()...)
	text, err := t.client.format.updateEntry(nil, t.client.serversKey, report.Name, entry.listFields())
	return text, report, err
}

// UninstallServer removes the entry with this name.
func (t Target) UninstallServer(name string) (Report, error) {
	return retryOnConflict(func() (Report, error) { return t.tryUninstall(name) })
}

func (t Target) tryUninstall(name string) (Report, error) {
	config, err := t.openConfig()
	if err != nil {
		return Report{}, err
	}
	if _, ok := config.servers[name]; !ok {
		names := strings.Join(slices.Sorted(maps.Keys(config.servers)), ", ")
		return Report{}, fmt.Errorf("%s has no server named %q; it has %s", config.path, name, cmp.Or(names, "none"))
	}
	text, err := config.encodeWithoutEntry(name)
	if err != nil {
		return Report{}, err
	}
	report := Report{Outcome: Removed, Name: name, File: config.path}
	report.Steps = []string{"Restart " + t.client.Title + " to stop the server."}
	entry, _ := config.servers[name].(table)
	if getEntryEnv(entry) != nil {
		report.Steps = append(report.Steps, "Delete the backup if the entry contained a secret.")
	}
	if report.Backup, err = config.replaceText(text); err != nil {
		return report, err
	}
	return report, t.host.removeSavedSecrets(entry)
}

// ListServerNames lists the servers in the file, or none if it cannot be read.
func (t Target) ListServerNames() []string {
	config, err := t.openConfig()
	if err != nil {
		return nil
	}
	return slices.Sorted(maps.Keys(config.servers))
}
