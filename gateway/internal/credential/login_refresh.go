package credential

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// getLoginKey returns the store key of the scheme's login. The hash includes the trusted server origins, so that
// another spec cannot obtain the token by declaring the same authorization server.
func (o *oauthClient) getLoginKey() string {
	parts := append([]string{o.manager.opts.API, o.scheme.Name, o.getDeclaredFlow().TokenURL, o.scheme.OpenIDConnectURL}, o.manager.origins.Load().servers...)
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

func (o *oauthClient) getLoginVersion() string { return o.manager.store.getVersion(o.getLoginKey()) }

// getStoredToken returns the token of `gateway login`, refreshed if necessary. It reloads the login whenever its
// version changes, because another process may have consumed the refresh token.
func (o *oauthClient) getStoredToken(ctx context.Context) (*accessToken, error) {
	name := o.getLoginKey()
	return o.manager.tokens.getOrFetch(ctx, name+o.manager.store.getVersion(name), func(ctx context.Context, old *accessToken) (*accessToken, error) {
		l, err := o.manager.store.loadLatest(name)
		if err != nil {
			return nil, fmt.Errorf("%w; log in again", err)
		}
		o.manager.rotateTokenSecrets(name, l.listSecrets())
		if l.needsRefresh(old) {
			l, err = o.manager.store.updateLogin(ctx, name, func(latest *storedLogin) (*storedLogin, error) {
				if !latest.needsRefresh(old) { // another process held the lock and refreshed it
					return latest, nil
				}
				return o.refreshLogin(ctx, latest)
			})
			if err != nil {
				return nil, err
			}
			o.manager.rotateTokenSecrets(name, l.listSecrets())
		}
		return newAccessToken(&oauth2.Token{AccessToken: l.AccessToken, Expiry: l.Expiry}), nil
	})
}

// needsRefresh reports whether l has expired or contains the unusable token old, which may be nil. A token that cannot
// be refreshed stays in use after a 401, which may apply to only one operation.
func (l *storedLogin) needsRefresh(old *accessToken) bool {
	isExpired := !l.Expiry.IsZero() && !time.Now().Before(l.Expiry)
	return isExpired || old != nil && old.header == "Bearer "+l.AccessToken && l.RefreshToken != ""
}

// refreshLogin ignores the cancellation of ctx: once the request is sent, only its response has a valid refresh token.
func (o *oauthClient) refreshLogin(ctx context.Context, l *storedLogin) (*storedLogin, error) {
	if l.RefreshToken == "" {
		return nil, errors.New("the login has expired; log in again")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
	defer cancel()
	issued, err := l.redeemRefreshToken(o.attachHTTPClient(ctx))
	if err != nil {
		return nil, fmt.Errorf("%w; log in again", o.formatTokenError(err, l.listSecrets()))
	}
	refreshed := *l
	refreshed.AccessToken, refreshed.RefreshToken, refreshed.Expiry = issued.AccessToken, issued.RefreshToken, issued.Expiry
	return &refreshed, nil
}

// redeemRefreshToken uses clientcredentials.Config, because oauth2.Config cannot add a parameter to a refresh.
func (l *storedLogin) redeemRefreshToken(ctx context.Context) (*oauth2.Token, error) {
	config := clientcredentials.Config{
		ClientID: l.ClientID, ClientSecret: l.ClientSecret, TokenURL: l.TokenURL, AuthStyle: selectAuthStyle(l.ClientSecret),
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {l.RefreshToken}},
	}
	if l.Resource != "" {
		config.EndpointParams.Set("resource", l.Resource)
	}
	return config.Token(ctx)
}

func (l *storedLogin) listSecrets() Secrets {
	return newSecrets(l.AccessToken, l.RefreshToken).MergeWith(newClientSecrets(l.ClientID, l.ClientSecret))
}
