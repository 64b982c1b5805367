package access

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// discoverKeysURL returns the jwks_uri from the issuer's OpenID Connect document, or else from its RFC 8414 metadata.
func discoverKeysURL(ctx context.Context, client *http.Client, issuer string) (string, error) {
	parsed, err := url.Parse(strings.TrimSuffix(issuer, "/"))
	if err != nil {
		return "", err
	}
	var errs []error
	for _, address := range []string{
		parsed.String() + "/.well-known/openid-configuration",
		parsed.Scheme + "://" + parsed.Host + "/.well-known/oauth-authorization-server" + parsed.EscapedPath(),
	} {
		keysURL, err := fetchKeysURL(ctx, client, address, issuer)
		if err == nil {
			return keysURL, nil
		}
		errs = append(errs, fmt.Errorf("%s: %w", address, err))
	}
	return "", errors.Join(errs...)
}

func fetchKeysURL(ctx context.Context, client *http.Client, address, issuer string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("status %s", response.Status)
	}
	var document struct {
		Issuer  string `json:"issuer"`
		KeysURL string `json:"jwks_uri"`
	}
	switch err := json.NewDecoder(response.Body).Decode(&document); {
	case err != nil:
		return "", err
	case document.Issuer != issuer:
		return "", fmt.Errorf("the discovery document has the issuer %q, expected %q", document.Issuer, issuer)
	case document.KeysURL == "":
		return "", errors.New("the discovery document has no jwks_uri")
	}
	return document.KeysURL, nil
}
