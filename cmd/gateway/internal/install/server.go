package install

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// serverBuilder converts flags and environment variables to a Server.
type serverBuilder struct {
	Server
	secrets          *SecretExtractor
	workingDirectory string // the base of relative paths
}

// BuildServer returns a server that behaves like the gateway of settings when it starts in any directory with an
// empty environment. name may be empty.
func BuildServer(name string, settings *config.Settings, apis []gateway.LoadedAPI) (Server, error) {
	binary, err := findExecutable()
	if err != nil {
		return Server{}, err
	}
	workingDirectory, err := os.Getwd()
	if err != nil {
		return Server{}, err
	}
	b := serverBuilder{
		Server:  Server{Name: name, Title: FormatTitle(apis), Command: binary, Env: map[string]string{}},
		secrets: &SecretExtractor{HasMultipleAPIs: len(apis) > 1}, workingDirectory: workingDirectory,
	}
	if err := b.addConfigFile(settings); err != nil {
		return Server{}, err
	}
	for _, flag := range settings.ListExplicitFlags() {
		if err := b.addFlag(flag); err != nil {
			return Server{}, err
		}
	}
	for _, entry := range settings.ListEntries() {
		for _, flag := range entry.ListExplicitFlags() {
			b.secrets.addReferences(flag)
		}
	}
	for _, api := range apis {
		for _, credential := range api.Credentials {
			b.addCredential(api, credential)
		}
		if api.API.AWSSigV4 != "" {
			b.addAWSEnvironment()
		}
	}
	b.Secrets = b.secrets.Secrets
	for _, flag := range settings.ListTopicFlags() {
		variable := config.FormatVariableName(flag.Name)
		b.Obsolete = append(b.Obsolete, variable, variable+"_*")
	}
	return b.Server, nil
}

// addConfigFile adds --config. If the file configures an HTTP service, --listen= keeps this gateway on stdio.
func (b *serverBuilder) addConfigFile(settings *config.Settings) error {
	if settings.ConfigPath == "" {
		return nil
	}
	b.Args = append(b.Args, "--config", settings.ConfigPath)
	if settings.HasConfigKey("listen") {
		b.Args = append(b.Args, "--listen=")
	}
	return validatePersistentPath("config", settings.ConfigPath)
}

func (b *serverBuilder) addFlag(flag config.ExplicitFlag) error {
	if flag.Source == config.SourceConfigFile {
		b.secrets.addReferences(flag) // the file is read again at each start
		return nil
	}
	flag, err := resolveFlagPaths(flag, b.workingDirectory)
	if err != nil {
		return err
	}
	redacted, isWholeSecret := b.secrets.ExtractSecrets(flag)
	switch {
	case isWholeSecret:
	case redacted.HasReferences():
		// Some clients resolve ${NAME} in arguments themselves, which would put the secret on the command line.
		b.addAsVariable(redacted)
	default:
		b.Args = append(b.Args, flag.FormatArguments()...)
	}
	return nil
}

// addAsVariable sets a flag's environment variable, with one value per line. A line break inside a value becomes a
// reference.
func (b *serverBuilder) addAsVariable(flag config.ExplicitFlag) {
	variable := config.FormatVariableName(flag.Name)
	for name, lineBreak := range map[string]string{variable + "_CR": "\r", variable + "_LF": "\n"} {
		if strings.Contains(strings.Join(flag.Values, ""), lineBreak) {
			b.Env[name] = lineBreak
			flag = flag.MapValues(strings.NewReplacer(lineBreak, "${"+name+"}").Replace)
		}
	}
	b.Env[variable] = strings.Join(flag.Values, "\n")
}

// addCredential adds the variables of a security scheme that are set or needed.
func (b *serverBuilder) addCredential(api gateway.LoadedAPI, credential gateway.Credential) {
	variables := api.Variables(credential)
	value := config.GetSecret(credential.Variable)
	switch {
	case value != "":
		b.addSecret(credential.Variable, credential.Description)
	case credential.Set:
		b.addSetting("XDG_CONFIG_HOME") // locates a stored login
	case credential.Needed && credential.Variable != "":
		purpose := credential.Description
		if HasOAuthFlow(api.Operations, credential.Scheme, "authorizationCode") {
			purpose += " (or run 'gateway login' with the same --spec and --base-url)"
		}
		b.secrets.addSecret(Secret{Name: credential.Variable, Purpose: purpose, Missing: true})
	}
	if gateway.IsURL(api.API.Spec) {
		b.addSecret(variables.Token, "the token that the spec is fetched with")
	}
	b.addSecret(variables.ClientSecret, "the OAuth client's secret")
	for _, name := range variables.Settings {
		b.addSetting(name)
	}
	if credential.Set {
		// A stale variable of an earlier credential for the scheme could take precedence over this one.
		b.Obsolete = slices.Concat(b.Obsolete, variables.Settings, []string{variables.Own, variables.ClientSecret})
	}
}

// addSecret copies a variable, or the path of its file, if one is set. It removes the other from an earlier entry.
func (b *serverBuilder) addSecret(name, purpose string) {
	if value := os.Getenv(name); value != "" {
		b.secrets.addSecret(Secret{Name: name, Value: value, Purpose: purpose})
		b.Obsolete = append(b.Obsolete, name+config.SecretFileSuffix)
	} else {
		b.addSecretFile(name)
	}
}

// addSecretFile copies the path of an unset variable's file, if it has one. The entry sets the variable to "", because a
// value that the server inherits from the client, such as another entry's credential, would take precedence.
func (b *serverBuilder) addSecretFile(name string) {
	fileVariable := name + config.SecretFileSuffix
	if path, err := config.LocateSecretFile(fileVariable); err == nil && config.GetSecret(name) != "" {
		b.Env[name], b.Env[fileVariable], b.Obsolete = "", path, append(b.Obsolete, name)
	}
}

// addAWSEnvironment copies the variables from which the AWS SDK reads its region and credentials.
func (b *serverBuilder) addAWSEnvironment() {
	for _, name := range []string{"AWS_REGION", "AWS_DEFAULT_REGION", "AWS_PROFILE", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"} {
		b.addSetting(name)
	}
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"} {
		b.addSecret(name, "a credential for --aws-sigv4")
	}
}

// addSetting copies a normally non-secret variable, or the path of its file, if one is set.
func (b *serverBuilder) addSetting(name string) {
	if value := os.Getenv(name); IsSensitiveURL(value) {
		b.addSecret(name, "a URL that may contain a secret")
	} else if value != "" {
		b.Env[name] = value
	} else {
		b.addSecretFile(name)
	}
}

// HasOAuthFlow reports whether the named security scheme has an OAuth2 flow of this kind.
func HasOAuthFlow(api *openapi.API, name, kind string) bool {
	return slices.ContainsFunc(api.Schemes, func(scheme *openapi.Scheme) bool {
		return scheme.Name == name && slices.ContainsFunc(scheme.Flows, func(flow openapi.Flow) bool { return flow.Kind == kind })
	})
}

// FormatTitle joins the titles of the APIs.
func FormatTitle(apis []gateway.LoadedAPI) string {
	var titles []string
	for _, api := range apis {
		titles = append(titles, cmp.Or(terminal.StripControlCharacters(api.Operations.Title), api.API.Name))
	}
	return strings.Join(titles, ", ")
}
