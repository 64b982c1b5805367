package install

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// resolveFlagPaths makes the paths of a flag absolute, including a spec path that comes from a variable. It rejects
// paths that a gateway started later could not read.
func resolveFlagPaths(flag config.ExplicitFlag, workingDirectory string) (config.ExplicitFlag, error) {
	if flag.Path == config.NotPath {
		return flag, nil
	}
	expandsVariables := flag.Syntax != config.SyntaxLiteral
	flag = flag.MapValues(func(value string) string {
		if expanded, err := config.ExpandVariables(value); err == nil && expandsVariables {
			if _, location := flag.SplitPath(expanded); !gateway.IsURL(location) {
				value = expanded
			}
		}
		return flag.ResolveValue(workingDirectory, value)
	})
	for _, value := range flag.Values {
		_, path := flag.SplitPath(value)
		if !filepath.IsAbs(path) {
			continue
		}
		if expandsVariables && config.ReferencePattern().MatchString(path) {
			return flag, terminal.UsageErrorf("--%s %s: part of the path would be read as a variable; move the file to another directory", flag.Name, path)
		}
		if err := validatePersistentPath(flag.Name, path); err != nil {
			return flag, err
		}
	}
	return flag, nil
}

// validatePersistentPath rejects pipes, devices and file descriptors.
func validatePersistentPath(flagName, path string) error {
	info, err := os.Stat(path)
	isDescriptor := regexp.MustCompile(`^/(dev/stdin$|dev/fd/|proc/)`).MatchString(path)
	if isDescriptor || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return terminal.UsageErrorf("--%s %s will not exist when the client starts the gateway; save it to a file, and pass that", flagName, path)
	}
	return nil
}
