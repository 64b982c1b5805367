package gateway

import (
	"log/slog"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/metric"
)

// ServiceOptions configures a Service. The zero value has no authentication, and therefore listens on loopback only.
type ServiceOptions struct {
	// AccessTokens are static bearer tokens. Each token identifies a separate caller.
	AccessTokens []string
	// OIDC authenticates callers with a JWT from an OpenID Connect provider, in addition to AccessTokens.
	OIDC OIDCOptions
	// OAuthProxy signs each caller in at the API's own OAuth provider, and sends that caller's token to the API. It
	// requires PublicURL and a [Gateway] with one API, whose [Options.Getenv] supplies GATEWAY_SEAL_KEYS and a scheme's
	// client ID. It can be combined with AccessTokens, but not with OIDC.
	OAuthProxy bool
	// AllowAnonymous permits a non-loopback address without authentication. It has no effect if any is configured.
	AllowAnonymous bool

	// PublicURL is the external URL of the MCP endpoint, for a service behind a reverse proxy. Its host and origin
	// are allowed, and it is the resource in OAuth metadata. The default is the URL of each request.
	PublicURL string
	// AllowHosts lists the names accepted in the Host header, in addition to localhost and IP addresses; "*" matches
	// any name. If both AllowHosts and PublicURL are empty, any name is accepted except on a loopback connection.
	AllowHosts []string
	// AllowOrigins lists the allowed CORS origins; "*" matches any origin.
	AllowOrigins []string

	// RateLimit is the maximum number of requests per second for each caller. The default, 0, is unlimited.
	RateLimit float64
	// RateBurst is the size of each caller's token bucket. The default is RateLimit rounded up, and at least 10.
	RateBurst int

	// LegacySSE also serves the HTTP+SSE transport of protocol version 2024-11-05, at /sse and /message. The endpoint
	// must have the method SSEHandler() http.Handler.
	LegacySSE bool
	// Metrics, if not nil, is served at /metrics to authenticated callers.
	Metrics http.Handler

	// TLSCert and TLSKey are paths of PEM files, and enable HTTPS. Changed files are reloaded within a second.
	TLSCert, TLSKey string
	// DrainDelay is how long the service still accepts connections at shutdown while /readyz fails, so that a load
	// balancer can deregister it first. The default is 0.
	DrainDelay time.Duration
	// DrainTimeout is how long in-flight calls have to complete after DrainDelay. The default is one minute.
	DrainTimeout time.Duration

	// Logger and MeterProvider record denied requests; Logger also records startup and shutdown. Either may be nil.
	Logger        *slog.Logger
	MeterProvider metric.MeterProvider
}

// OIDCOptions specifies which JWT access tokens are accepted. The zero value accepts none.
type OIDCOptions struct {
	// Issuer is the provider's URL, identical to the iss claim. Signing keys are found by OpenID Connect discovery.
	Issuer string
	// Audience must be in a token's aud claim. It is required if Issuer is set.
	Audience string
	// Scopes are all required in each token.
	Scopes []string
	// ReadScope restricts a token that has it, and lacks WriteScope, to read-only operations.
	ReadScope string
	// WriteScope restricts a token that lacks it to read-only operations. If both are set, a token needs one of them.
	WriteScope string
}
