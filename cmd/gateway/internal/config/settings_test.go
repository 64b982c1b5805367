package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// loadSettings loads all topic flags from args, the environment and a config file with this content.
func loadSettings(t *testing.T, configContent string, args ...string) *Settings {
	t.Helper()
	path := filepath.Join(t.TempDir(), "gateway.yaml")
	if err := os.WriteFile(path, []byte(configContent), 0o600); err != nil {
		t.Fatal(err)
	}
	var settings Settings
	command := settings.BindFlags(&cobra.Command{Run: func(*cobra.Command, []string) {}}, StdioScopes|ScopeHTTP)
	AddConfigFlag(command)
	command.SetArgs(append(args, "--config", path))
	if err := command.Execute(); err != nil {
		t.Fatal(err)
	}
	return &settings
}

// getSampleValue returns a value that the flag parses, that differs from its default, and that it prints unchanged.
func getSampleValue(flag *Flag) string {
	if flag.Choices != nil {
		return flag.Choices[len(flag.Choices)-1]
	}
	switch flag.Target.(type) {
	case *bool:
		if flag.Default == true {
			return "false"
		}
		return "true"
	case *time.Duration:
		return "7s"
	}
	if flag.Path != NotPath {
		return filepath.Join(os.TempDir(), "7")
	}
	return "7"
}

func TestEveryFlagHasVariableAndConfigKey(t *testing.T) {
	for _, flag := range loadSettings(t, "").ListTopicFlags() {
		t.Run(flag.Name, func(t *testing.T) {
			value := getSampleValue(flag)
			assertLoaded := func(settings *Settings, source Source) {
				t.Helper()
				actual := settings.ListExplicitFlags()
				if len(actual) != 1 || actual[0].Name != flag.Name || actual[0].Source != source || !slices.Equal(actual[0].Values, []string{value}) {
					t.Fatalf("explicit flags = %+v, expected only %s=%s from source %d", actual, flag.Name, value, source)
				}
			}
			fromFile := loadSettings(t, flag.Name+": '"+value+"'")
			assertLoaded(fromFile, SourceConfigFile)
			// A map is invalid for every flag, so loading fails unless the key is overridden.
			overriddenKey := flag.Name + ": {a: b}"
			assertLoaded(loadSettings(t, overriddenKey, fromFile.ListExplicitFlags()[0].FormatArguments()...), SourceCommandLine)
			t.Setenv(FormatVariableName(flag.Name), value)
			assertLoaded(loadSettings(t, overriddenKey), SourceEnvironment)
			t.Setenv(FormatVariableName(flag.Name), "overridden")
			assertLoaded(loadSettings(t, "", "--"+flag.Name+"="+value), SourceCommandLine)
		})
	}
}

func TestFlagDeclarationsAreConsistent(t *testing.T) {
	for _, flag := range loadSettings(t, "").ListTopicFlags() {
		if _, isBool := flag.Target.(*bool); isBool != (flag.Placeholder == "") || flag.Usage == "" {
			t.Errorf("--%s needs a Usage, and a Placeholder unless it is boolean", flag.Name)
		}
		if flag.Syntax != SyntaxLiteral && flag.Apply == nil {
			t.Errorf("--%s has a Syntax, but no Apply function that expands variables", flag.Name)
		}
		if flag.Apply != nil {
			continue
		}
		// A Target in Settings.API has no effect without PerAPI.
		settings := loadSettings(t, "", "--"+flag.Name+"="+getSampleValue(flag))
		isInAPI := !cmp.Equal(settings.API, loadSettings(t, "").API, cmpopts.EquateEmpty())
		if isInAPI != (flag.PerAPI && flag.GlobalTarget == nil) {
			t.Errorf("--%s: PerAPI is %t, but whether Target is in Settings.API is %t", flag.Name, flag.PerAPI, isInAPI)
		}
	}
}

func TestEntriesInheritTopLevelFlags(t *testing.T) {
	settings := loadSettings(t, `
base-url: [http://127.0.0.1:1, http://127.0.0.1:2]
header: "Accept: top"
read-only: true
include: [top]
ca-cert: top.pem
apis:
  - {name: a, spec: a.yaml, header: "Accept: entry", read-only: false, include: [entry], ca-cert: a.pem, base-url: "http://127.0.0.1:3"}
  - {spec: b.yaml}
`)
	apis, options, err := settings.BuildOptions()
	if err != nil {
		t.Fatal(err)
	}
	resolve := func(name string) string { return filepath.Join(filepath.Dir(settings.ConfigPath), name) }
	expected := []gateway.API{{
		Name: "a", Spec: resolve("a.yaml"), BaseURL: "http://127.0.0.1:3", Headers: map[string][]string{"Accept": {"top", "entry"}},
		ReadOnly: true, Include: []string{"entry"}, CACert: resolve("a.pem"),
	}, {
		Name: "b", Spec: resolve("b.yaml"), BaseURL: "http://127.0.0.1:2", Headers: map[string][]string{"Accept": {"top"}},
		ReadOnly: true, CACert: resolve("top.pem"),
	}}
	if diff := cmp.Diff(expected, apis); diff != "" {
		t.Errorf("APIs (-expected +actual):\n%s", diff)
	}
	if !slices.Equal(options.Include, []string{"top"}) {
		t.Errorf("Options.Include = %q, expected the top-level pattern", options.Include)
	}
}

func TestAPISpecificFlagsCannotBeShared(t *testing.T) {
	for _, arg := range []string{"--set=a=b", "--overlay=o.yaml", "--header=X-Org: ${HOME}", "--spec-header=Cookie: a", "--forward-header=Authorization"} {
		_, _, err := loadSettings(t, "apis: [{spec: a.yaml}, {spec: b.yaml}]", arg).BuildOptions()
		if name, _, _ := strings.Cut(arg, "="); err == nil || !strings.HasPrefix(err.Error(), name+": ") {
			t.Errorf("%s: error = %v, expected one that names the flag", arg, err)
		}
	}
}

func TestFileFlagsResolveAgainstConfigDirectory(t *testing.T) {
	for _, flag := range loadSettings(t, "").ListTopicFlags() {
		if flag.Placeholder != "FILE" {
			continue
		}
		if values := loadSettings(t, flag.Name+": relative").ListExplicitFlags()[0].Values; !filepath.IsAbs(values[0]) {
			t.Errorf("%s = %q, expected a path in the directory of the config file", flag.Name, values)
		}
	}
}
