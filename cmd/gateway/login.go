package main

import (
	"context"
	"fmt"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// loginTimeout limits the wait for the user to log in in the browser.
const loginTimeout = 10 * time.Minute

type loginFlags struct {
	config.Settings
	target    gateway.LoginTarget
	noBrowser bool
}

func (f *loginFlags) bindFlags(command *cobra.Command, flags ...config.Flag) *cobra.Command {
	return f.BindFlags(command, config.ToolScopes, append(flags,
		config.Flag{Name: "scheme", Placeholder: "NAME", Usage: "security scheme, if the spec has several", Target: &f.target.Scheme},
		config.Flag{Name: "api", Placeholder: "NAME", Usage: "API, if there are several", Target: &f.target.API},
	)...)
}

func newLoginCommand() *cobra.Command {
	var f loginFlags
	command := &cobra.Command{
		Use:   "login --spec FILE|URL",
		Short: "Log in to an API in the browser, with OAuth2",
		Long: `Runs the OAuth2 authorization code flow with PKCE, or the device flow, and stores the tokens in the system
keyring or, if there is none, a private file. A gateway with the same --spec and --base-url uses and refreshes them.

GATEWAY_AUTH_<SCHEME>_CLIENT_ID is the ID of your OAuth client. If it has a secret or a fixed redirect URL, also set
GATEWAY_AUTH_<SCHEME>_CLIENT_SECRET or GATEWAY_AUTH_<SCHEME>_REDIRECT_URL.`,
		Example: "  GATEWAY_AUTH_OAUTH_CLIENT_ID=my-client gateway login --spec api.yaml",
		RunE:    f.runLogin,
	}
	return f.bindFlags(command,
		config.Flag{Name: "no-browser", Usage: "print the login URL without opening a browser", Target: &f.noBrowser},
		config.Flag{Name: "device", Usage: "log in on another device, with a code", Target: &f.target.Device},
	)
}

func newLogoutCommand() *cobra.Command {
	var f loginFlags
	return f.bindFlags(&cobra.Command{
		Use:   "logout --spec FILE|URL",
		Short: "Delete the tokens that login stored",
		RunE:  f.runLogout,
	})
}

func (f *loginFlags) runLogin(command *cobra.Command, _ []string) error {
	g, err := openGateway(command, &f.Settings)
	if err != nil {
		return err
	}
	defer g.Close()
	ctx, cancel := context.WithTimeout(command.Context(), loginTimeout)
	defer cancel()
	f.target.ShowDeviceCode = func(url, userCode string) {
		fmt.Fprintf(command.ErrOrStderr(), "On any device, open this URL and enter the code %s:\n\n  %s\n\n",
			terminal.StripControlCharacters(userCode), terminal.StripControlCharacters(url))
	}
	session, err := g.Login(ctx, f.target, func(url string) {
		fmt.Fprintf(command.ErrOrStderr(), "Log in at this URL:\n\n  %s\n\n", terminal.StripControlCharacters(url))
		if !f.noBrowser {
			// Some openers block until the browser exits. If there is no browser, the user has the printed URL.
			go browser.OpenURL(url) //nolint:errcheck // see above
		}
	})
	if err != nil {
		return err
	}
	if session.OverriddenBy != "" {
		fmt.Fprintf(command.ErrOrStderr(), "Calls use %s instead of this login for as long as it is set.\n", session.OverriddenBy)
	}
	_, err = fmt.Fprintf(command.OutOrStdout(), "Logged in to %s. The tokens are in %s.\n", terminal.StripControlCharacters(session.Scheme), session.Location)
	return err
}

func (f *loginFlags) runLogout(command *cobra.Command, _ []string) error {
	g, err := openGateway(command, &f.Settings)
	if err != nil {
		return err
	}
	defer g.Close()
	schemes, err := g.Logout(f.target)
	for _, scheme := range schemes {
		fmt.Fprintf(command.OutOrStdout(), "Logged out of %s.\n", terminal.StripControlCharacters(scheme))
	}
	if len(schemes) == 0 && err == nil {
		fmt.Fprintln(command.OutOrStdout(), "No login is stored for this spec and base URL.")
	}
	return err
}
