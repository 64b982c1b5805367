package backend

import (
	"context"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

// selectCredentials selects the call's fixed headers, forwarded headers, grant, cookie jar and AWS identity.
func (c *callState) selectCredentials(ctx context.Context) error {
	if !c.isTrusted {
		return nil
	}
	var isWithheld func(credential.Parameter) bool
	identity := caller.FromContext(ctx)
	if len(c.client.forwardRules) > 0 && identity != nil && identity.Header != nil {
		headers, secrets, err := c.client.collectForwardedHeaders(identity)
		if err != nil {
			return err
		}
		c.forwardedHeaders, c.callerSecrets = headers, c.callerSecrets.MergeWith(secrets)
		isWithheld = c.withholdSharedCredentials()
	}
	if c.client.cookieJars != nil {
		c.selectCookieJar(identity)
	}
	if identity.IsSignedIn() {
		return c.selectUserCredentials(identity.APIToken)
	}
	grant, err := c.route.plan.AcquireGrant(ctx, isWithheld)
	if err != nil {
		return err
	}
	c.grant, c.callerSecrets = grant, c.callerSecrets.MergeWith(grant.Secrets)
	// The AWS identity is shared, so a caller who must bring a credential does not get it.
	if c.client.signer != nil && isWithheld == nil {
		if c.awsIdentity, err = c.client.signer.retrieveIdentity(ctx); err != nil {
			return err
		}
		c.callerSecrets = c.callerSecrets.MergeWith(c.awsIdentity.listSecrets())
	}
	return nil
}

// selectUserCredentials selects the token of a caller who signed in through the OAuth proxy, and removes the shared
// credentials from c.fixedHeaders, since the backend could prefer them to that token.
func (c *callState) selectUserCredentials(apiToken string) (err error) {
	if c.grant, err = c.route.plan.NewUserGrant(apiToken); err != nil {
		return err
	}
	c.isSignedIn, c.callerSecrets = true, c.callerSecrets.MergeWith(c.grant.Secrets)
	c.fixedHeaders = slices.DeleteFunc(slices.Clone(c.client.fixedHeaders), func(header credential.Parameter) bool {
		return (isSecretHeader(header) || c.route.plan.IsCredentialHeader(header.Name)) && !c.grant.UsesAPIKeyHeader(header.Name)
	})
	return nil
}

// withholdSharedCredentials removes from c.fixedHeaders the credentials that an HTTP caller may not use, and returns
// the equivalent predicate for the grant. A forwarded credential header never has a shared value, and a caller that
// sends none of those headers gets no shared credential.
func (c *callState) withholdSharedCredentials() func(credential.Parameter) bool {
	forwards := c.route.credentialForwards
	if len(forwards) == 0 {
		return nil
	}
	isCallerHeader := func(parameter credential.Parameter) bool {
		return slices.ContainsFunc(forwards, func(rule forwardRule) bool {
			return parameter.In == credential.InHeader && rule.to == parameter.Name || parameter.In == credential.InCookie && rule.to == "Cookie"
		})
	}
	c.lacksCallerCredential = !slices.ContainsFunc(c.forwardedHeaders, isCallerHeader)
	c.fixedHeaders = slices.DeleteFunc(slices.Clone(c.client.fixedHeaders), func(parameter credential.Parameter) bool {
		return isCallerHeader(parameter) || c.lacksCallerCredential && c.route.plan.IsCredentialHeader(parameter.Name)
	})
	return func(parameter credential.Parameter) bool { return c.lacksCallerCredential || isCallerHeader(parameter) }
}

// findCredentialForwards returns the rules that forward a credential, as opposed to a request ID or a locale.
func (c *Client) findCredentialForwards(plan *credential.AuthorizationPlan) []forwardRule {
	return slices.DeleteFunc(slices.Clone(c.forwardRules), func(rule forwardRule) bool {
		replacesSecret := slices.ContainsFunc(c.fixedHeaders, func(parameter credential.Parameter) bool {
			return parameter.Name == rule.to && credential.IsTokenLike(parameter.Value)
		})
		return !replacesSecret && !plan.IsCredentialHeader(rule.to)
	})
}

// formatAuthorizationHint explains a 401 or 403.
func (c *callState) formatAuthorizationHint() string {
	if c.isSignedIn {
		return "The backend did not accept the signed-in user's token. The user must connect the MCP client again, to sign in anew."
	}
	if c.cookieJar != nil && !c.lacksCallerCredential && c.grant.IsEmpty() {
		return "If the API uses a session cookie, call its login operation and retry. Otherwise: " + c.route.plan.FormatAuthorizationHint(c.grant)
	}
	if !c.lacksCallerCredential || !c.grant.IsEmpty() {
		return c.route.plan.FormatAuthorizationHint(c.grant)
	}
	var names []string
	for _, rule := range c.route.credentialForwards {
		names = append(names, rule.from)
	}
	return "No credential was sent: the request to the gateway has no " + strings.Join(names, " or ") + " header. Add it to the MCP client's headers."
}
