package credential

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Options configures a [Manager].
type Options struct {
	// API is the API's name when the gateway serves several. It is part of each environment variable's name.
	API string
	// Getenv reads environment variables.
	Getenv func(string) string
	// Client sends requests to authorization servers.
	Client *http.Client
	// TrustedOrigins may receive credentials regardless of the spec: the origin of --base-url, or else of the spec's URL.
	TrustedOrigins []string
	// SuppliedHeaders are the canonical names of the headers that --header and --forward-header provide. A scheme that uses
	// one of them needs no environment variable.
	SuppliedHeaders []string
	// FixedCookies is the Cookie header of --header. If empty, a Cookie in SuppliedHeaders is forwarded and may contain any
	// cookie.
	FixedCookies string
	// HasClientCertificate satisfies mutualTLS schemes.
	HasClientCertificate bool
	// Secrets are masked in addition to those that the manager reads or obtains.
	Secrets Secrets
}

// A Manager owns one API's tokens, secrets and trusted origins. It is safe for concurrent use.
type Manager struct {
	opts    Options
	env     variableReader
	store   *lockingStore
	tokens  *tokenCache
	cancel  context.CancelFunc
	origins atomic.Pointer[trustedOrigins]

	mu            sync.Mutex // guards writes to the next three fields
	staticSecrets Secrets
	tokenSecrets  map[string][2]Secrets // the current and the previous token of each shared grant
	secrets       atomic.Pointer[Secrets]
}

// NewManager returns a Manager. It accesses neither the network nor the keyring.
func NewManager(opts Options) *Manager {
	ctx, stop := context.WithCancel(context.Background())
	m := &Manager{
		opts: opts, env: variableReader{GetVariablePrefix(opts.API), opts.Getenv}, store: newLockingStore(opts.Getenv),
		tokens: newTokenCache(ctx), cancel: stop, tokenSecrets: map[string][2]Secrets{},
	}
	m.addSecrets(opts.Secrets.MergeWith(findKeySecrets(strings.TrimSpace(m.env.getValue(m.env.getTokenVariable())))))
	return m
}

// Close cancels token requests. It waits for a login refresh, whose response may contain the only valid refresh token.
func (m *Manager) Close() {
	m.cancel()
	m.store.closeStore()
}

// GetSecrets returns all secrets that are not specific to one caller.
func (m *Manager) GetSecrets() Secrets { return *m.secrets.Load() }

func (m *Manager) addSecrets(additional Secrets) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.staticSecrets = m.staticSecrets.MergeWith(additional)
	m.publishSecrets()
}

// rotateTokenSecrets masks only the last two tokens of a grant, which bounds the number of secrets.
func (m *Manager) rotateTokenSecrets(grant string, secrets Secrets) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tokenSecrets[grant] = [2]Secrets{secrets, m.tokenSecrets[grant][0]}
	m.publishSecrets()
}

func (m *Manager) publishSecrets() {
	var issued Secrets
	for _, pair := range m.tokenSecrets {
		issued = append(issued, slices.Concat(pair[0], pair[1])...)
	}
	all := m.staticSecrets.MergeWith(issued)
	m.secrets.Store(&all)
}

// GetSpecAuthorization returns the Authorization header for fetching a protected spec, or "". No scheme is known before
// the spec is loaded, so it uses the default token (GATEWAY_TOKEN): as Basic credentials if the token is user:password
// and challenge is Basic, and otherwise as a bearer token.
func (m *Manager) GetSpecAuthorization(challenge string) string {
	text := m.env.getValue(m.env.getTokenVariable())
	if text == "" {
		return ""
	}
	if user, password, ok := strings.Cut(text, ":"); ok && strings.HasPrefix(strings.ToLower(challenge), "basic") {
		m.addSecrets(newBasicAuthSecrets(user, password))
		return "Basic " + encodeBasicToken(user, password)
	}
	return addAuthScheme("Bearer", text)
}
