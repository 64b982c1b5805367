package bundle

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/install"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// configWriter converts flags to a config file inside a bundle. Unlike arguments, that file is not subject to the
// client's variable expansion, and its paths are relative to it.
type configWriter struct {
	*Bundle
	secrets *install.SecretExtractor
}

// AddGatewayFiles adds the specs, a config file that is equivalent to settings, and a prompt for each secret and path.
func (b *Bundle) AddGatewayFiles(ctx context.Context, settings *config.Settings, apis []gateway.LoadedAPI) error {
	w := configWriter{b, &install.SecretExtractor{HasMultipleAPIs: len(apis) > 1}}
	b.Args, b.Env = []string{"--config", RootDirectory + "/gateway.json"}, map[string]string{}
	keys, err := w.buildConfigKeys(settings, true)
	if err != nil {
		return err
	}
	entryKeys := make([]map[string]any, len(apis))
	specs := make([][]byte, len(apis))
	for i, api := range apis {
		entryKeys[i] = map[string]any{}
		if entries := settings.ListEntries(); entries != nil {
			if entryKeys[i], err = w.buildConfigKeys(entries[i], false); err != nil {
				return err
			}
		}
		spec, err := buildBundleSpec(ctx, api)
		if err != nil {
			return err
		}
		if spec, err = redactServerURLs(spec, api.API); err != nil {
			return err
		}
		specs[i], entryKeys[i]["spec"] = spec, w.addFile("openapi", ".json", spec)
		if len(apis) > 1 {
			entryKeys[i]["name"] = api.API.Name
		}
		w.addCredentialSettings(api)
	}
	if err := checkConfirmationPatterns(ctx, settings.Options.Confirm, apis, specs); err != nil {
		return err
	}
	for _, secret := range w.secrets.Secrets {
		w.addSetting(Setting{Variable: secret.Name, Description: secret.Purpose, Required: true})
	}
	keys[config.APIsKey], keys["reload"] = entryKeys, false
	content, err := json.MarshalIndent(keys, "", "  ")
	b.Files = append(b.Files, File{Name: "gateway.json", Content: append(content, '\n')})
	return err
}

// buildConfigKeys converts the explicit flags to config keys. Only a top-level flag has an environment variable, and so
// can be prompted for as a whole.
func (w configWriter) buildConfigKeys(settings *config.Settings, isTopLevel bool) (map[string]any, error) {
	keys := map[string]any{}
	for _, flag := range settings.ListExplicitFlags() {
		flag = omitAppliedPatterns(flag)
		switch name := flag.Name; {
		case flag.Bundle == config.BundleOmit, len(flag.Values) == 0, flag.Values[0] == "":
		case flag.Bundle == config.BundleCertificates:
			certificates, err := readCertificates(flag.Values[0])
			if err != nil {
				return nil, err
			}
			keys[name] = w.addFile(strings.TrimSuffix(name, "-cert"), ".pem", certificates)
		case flag.Path != config.NotPath && isTopLevel:
			w.addPathSetting(flag.Flag)
		case flag.Path != config.NotPath:
			return nil, terminal.UsageErrorf("a bundle cannot prompt for the %s of one entry in apis; move the key to the top level of the config", name)
		case !isTopLevel:
			keys[name] = formatConfigValue(w.secrets.ReplaceSecrets(flag).Values)
		default:
			if redacted, isWholeSecret := w.secrets.ExtractSecrets(flag); !isWholeSecret {
				keys[name] = formatConfigValue(redacted.Values)
			}
		}
	}
	return keys, nil
}

func formatConfigValue(values []string) any {
	if len(values) == 1 {
		return values[0]
	}
	return values
}

// addFile adds a file under a unique name, and returns that name.
func (w configWriter) addFile(stem, extension string, content []byte) string {
	name := stem + extension
	for n := 2; slices.ContainsFunc(w.Files, func(file File) bool { return file.Name == name }); n++ {
		name = fmt.Sprint(stem, "-", n, extension)
	}
	w.Files = append(w.Files, File{Name: name, Content: content})
	return name
}

// addPathSetting prompts for a path: the author's would not exist on the user's machine, and a private key must not be
// bundled.
func (w configWriter) addPathSetting(flag *config.Flag) {
	setting := Setting{Variable: config.FormatVariableName(flag.Name), Description: flag.Usage, Kind: FilePath, Required: true}
	if flag.Path == config.DirectoryPath {
		setting.Kind, setting.Required = DirectoryPath, false
	}
	w.addSetting(setting)
}

// addCredentialSettings marks a credential as required only if the API has no alternative authentication.
func (w configWriter) addCredentialSettings(api gateway.LoadedAPI) {
	for _, credential := range api.Credentials {
		if credential.Variable == "" {
			continue
		}
		variables := api.Variables(credential)
		usesOAuthClient := os.Getenv(variables.ClientSecret) != "" || install.HasOAuthFlow(api.Operations, credential.Scheme, "clientCredentials")
		usesHeader := credential.Set && len(api.API.Headers) > 0 && os.Getenv(credential.Variable) == ""
		w.addSetting(Setting{
			Variable: credential.Variable, Description: terminal.StripControlCharacters(credential.Description),
			Required: credential.Needed && len(api.Credentials) == 1 && !usesOAuthClient && !usesHeader,
		})
		if usesOAuthClient {
			w.addSetting(Setting{Variable: variables.ClientID, Description: "the OAuth client's ID"})
			w.addSetting(Setting{Variable: variables.ClientSecret, Description: "the OAuth client's secret"})
		}
		for _, name := range variables.Settings {
			if value := os.Getenv(name); install.IsSensitiveURL(value) {
				w.addSetting(Setting{Variable: name, Description: "the URL of the authorization server", Required: true})
			} else if value != "" {
				w.Env[name] = value // a setting with the same variable overrides this
			}
		}
	}
}

// readCertificates returns only the CERTIFICATE blocks of a PEM file, which may also contain a private key.
func readCertificates(path string) (certificates []byte, err error) {
	content, err := os.ReadFile(path)
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
	return certificates, err
}
