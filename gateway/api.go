package gateway

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/catalog"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

// InferredReads is the value of [API.TreatAsRead] that allows inferred reads where only reads are allowed.
const InferredReads = catalog.InferredReads

// API is one spec and the connection settings of its backend. Credentials come from [Options.Getenv].
type API struct {
	// Name is required where there are several APIs, and unused otherwise. It starts the API's tool names
	// and is part of the names of its credential variables.
	Name string
	// Spec is a file or URL. A URL may be a service's root, which is then probed for a spec.
	Spec string
	// SpecData is the spec itself, in place of Spec.
	SpecData []byte
	// SpecHeaders go with each request for a document on the origin of Spec, and with no call. They authorize a
	// spec on another origin than BaseURL, which never gets the API's credentials.
	SpecHeaders http.Header
	// URLSecrets are parts of Spec and BaseURL to mask besides passwords, query values and token-like path segments.
	URLSecrets []string
	// Overlays are OpenAPI Overlay documents, applied in order.
	Overlays []string
	// AllowRefs are additional directories and origins that a $ref may read.
	AllowRefs []string

	// Include, where it is not empty, keeps only operations that match one of its patterns; Exclude then
	// removes those that match one of its own. A pattern is a glob on a tag, method, path, "METHOD /path"
	// or name, and "tag:", "method:", "path:" or "name:" as a prefix selects one. It must match an operation.
	Include, Exclude []string
	// ReadOnly keeps only reads: operations with a safe method, and those that x-mcp or TreatAsRead declares.
	ReadOnly bool
	// TreatAsRead holds patterns, as in Include, of operations that only read despite their method.
	// The value [InferredReads] admits inferred reads under ReadOnly and under a read scope.
	TreatAsRead []string
	// Set fixes argument values by name and hides them from clients.
	Set map[string]string
	// KeepSlashes names path parameters whose values may span several segments.
	KeepSlashes []string

	// BaseURL replaces the spec's servers.
	BaseURL string
	// Headers go with every request to the backend.
	Headers http.Header
	// ForwardHeaders names headers that are copied from an HTTP caller's request to the backend's.
	// "From=To" copies one under another name.
	ForwardHeaders []string
	// AllowRedirects are other origins to which a redirect is followed, without credentials.
	AllowRedirects []string
	// CACert, ClientCert and ClientKey are PEM files for a private CA and for mutual TLS.
	CACert, ClientCert, ClientKey string
	// ServerCert is a PEM file with one server certificate to trust, such as a self-signed one.
	// All four files are read again when they change.
	ServerCert string
	// AWSSigV4 signs requests for this AWS service, such as "s3". The AWS SDK reads the region and the credentials
	// from the process's environment and files, not through [Options.Getenv].
	AWSSigV4 string
	// CookieJar stores the cookies that the backend sets, in memory and separately for each caller.
	CookieJar bool
}

// NewURLRedactor returns a function that masks the secret parts of Spec and BaseURL in text, such as a diagnostic
// of the document. Errors and results of a [Gateway] are masked already.
func (a API) NewURLRedactor() func(text string) string {
	return credential.FindLocationSecrets(a.URLSecrets, weburl.ParseHTTP(a.Spec), weburl.ParseHTTP(a.BaseURL)).MaskText
}

// checkAPINames verifies that no two of several APIs share a tool prefix or a credential variable.
func checkAPINames(apis []API) error {
	if len(apis) == 0 {
		return errors.New("no spec was given")
	}
	if len(apis) == 1 {
		return nil
	}
	namePattern := regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,19}$`)
	var prefixes []string
	for _, api := range apis {
		if !namePattern.MatchString(api.Name) {
			return fmt.Errorf("each of several APIs needs a name of 1 to 20 letters, digits, _ and -, which %q is not", api.Name)
		}
		prefix := credential.GetVariablePrefix(api.Name)
		if slices.ContainsFunc(prefixes, func(other string) bool {
			return prefix == other || strings.HasPrefix(prefix, other+"AUTH_") || strings.HasPrefix(other, prefix+"AUTH_")
		}) {
			return fmt.Errorf("the API %s would share credential variables with another; rename it, as in --spec NAME=FILE", api.Name)
		}
		prefixes = append(prefixes, prefix)
	}
	return nil
}

// IsURL reports whether a location, such as [API.Spec], is fetched over HTTP and not read as a file.
func IsURL(location string) bool {
	scheme, _, found := strings.Cut(location, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// NamesSecret reports whether the name of a header or parameter marks its value as a credential, which is then masked.
func NamesSecret(name string) bool { return credential.IsSensitiveName(name) }

// IsTokenLike reports whether a path segment looks generated, as a key, hash or UUID does. In [API.Spec] and
// [API.BaseURL] such a segment is masked.
func IsTokenLike(segment string) bool { return credential.IsTokenLike(segment) }
