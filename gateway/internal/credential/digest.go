package credential

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/icholy/digest"
)

func (s *configuredScheme) isDigest() bool { return s.Type == "http" && s.HTTPScheme == "digest" }

// ComputeDigestAuthorization returns the Authorization header for req, if g has a Digest password and challenge, the
// header of a 401, contains a Digest challenge. The result is valid only for req and does not contain the password.
func (g Grant) ComputeDigestAuthorization(challenge http.Header, req *http.Request, body []byte) (Parameter, bool) {
	i := slices.IndexFunc(g.selected, func(entry scopedScheme) bool { return entry.scheme.digestUserPassword != "" })
	if i < 0 {
		return Parameter{}, false
	}
	parsedChallenge, err := digest.FindChallenge(challenge)
	if err != nil {
		return Parameter{}, false
	}
	user, password, _ := strings.Cut(g.selected[i].scheme.digestUserPassword, ":")
	response, err := digest.Digest(parsedChallenge, digest.Options{
		Method: req.Method, URI: req.URL.RequestURI(), Username: user, Password: password, Count: 1,
		GetBody: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil },
	})
	if err != nil {
		return Parameter{}, false
	}
	return Parameter{Name: authorizationHeader, Value: response.String()}, true
}
