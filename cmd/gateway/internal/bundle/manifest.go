package bundle

import (
	"cmp"
	"maps"
	"regexp"
	"strings"
	"unicode/utf8"
)

// manifest is manifest.json in version 0.3 of the format.
type manifest struct {
	ManifestVersion string `json:"manifest_version"`
	Name            string `json:"name"`
	DisplayName     string `json:"display_name,omitempty"`
	Version         string `json:"version"`
	Description     string `json:"description"`
	Author          struct {
		Name string `json:"name"`
	} `json:"author"`
	Server struct {
		Type       string       `json:"type"`
		EntryPoint string       `json:"entry_point"`
		Launch     launchConfig `json:"mcp_config"`
	} `json:"server"`
	Tools          []Tool `json:"tools,omitempty"`
	ToolsGenerated bool   `json:"tools_generated"`
	Compatibility  struct {
		Platforms []string `json:"platforms"`
	} `json:"compatibility"`
	UserConfig map[string]userConfigOption `json:"user_config,omitempty"`
}

type launchConfig struct {
	Command   string                  `json:"command"`
	Args      []string                `json:"args,omitempty"`
	Env       map[string]string       `json:"env,omitempty"`
	Overrides map[string]launchConfig `json:"platform_overrides,omitempty"`
}

type userConfigOption struct {
	Type        string  `json:"type"`
	Title       string  `json:"title"`
	Description string  `json:"description"`
	Sensitive   bool    `json:"sensitive"`
	Required    bool    `json:"required"`
	Default     *string `json:"default,omitempty"`
}

func (b *Bundle) buildManifest() manifest {
	m := manifest{
		ManifestVersion: "0.3", Name: b.Name, DisplayName: b.Title, Version: toSemanticVersion(b.Version),
		Description: b.Description, Tools: b.Tools, ToolsGenerated: true, UserConfig: map[string]userConfigOption{},
	}
	m.Author.Name = b.Author
	m.Server.Type, m.Server.EntryPoint = "binary", b.Binaries[0].getArchivePath()
	launch := launchConfig{Command: RootDirectory + "/" + m.Server.EntryPoint, Args: b.Args, Env: map[string]string{}, Overrides: map[string]launchConfig{}}
	for i, binary := range b.Binaries {
		m.Compatibility.Platforms = append(m.Compatibility.Platforms, binary.getPlatform())
		if i > 0 {
			launch.Overrides[binary.getPlatform()] = launchConfig{Command: RootDirectory + "/" + binary.getArchivePath()}
		}
	}
	maps.Copy(launch.Env, b.Env)
	for _, setting := range b.Settings {
		key := strings.ToLower(setting.Variable)
		launch.Env[setting.Variable] = "${user_config." + key + "}"
		m.UserConfig[key] = setting.buildOption()
	}
	m.Server.Launch = launch
	return m
}

func (s Setting) buildOption() userConfigOption {
	title := strings.ReplaceAll(cmp.Or(strings.TrimPrefix(s.Variable, "GATEWAY_"), s.Variable), "_", " ")
	o := userConfigOption{
		Type: cmp.Or(string(s.Kind), "string"), Title: capitalizeFirst(strings.ToLower(title)), Description: capitalizeFirst(s.Description),
		Sensitive: s.Kind == SecretValue, Required: s.Required,
	}
	if !s.Required {
		o.Default = new("") // without a default, a blank setting reaches the server as the unexpanded placeholder
	}
	return o
}

func capitalizeFirst(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// toSemanticVersion converts an API's free-form version to the MAJOR.MINOR.PATCH that clients compare.
func toSemanticVersion(version string) string {
	numbers := regexp.MustCompile(`\d+`).FindAllString(version, 3)
	if len(numbers) == 0 {
		return "1.0.0"
	}
	parts := []string{"0", "0", "0"}
	for i, number := range numbers {
		parts[i] = cmp.Or(strings.TrimLeft(number, "0"), "0")
	}
	return strings.Join(parts, ".")
}
