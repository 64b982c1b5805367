package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

func (r *Reader) downloadURL(ctx context.Context, u *url.URL, checkRedirect func(*url.URL) error) ([]byte, *url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Accept", "application/json, application/yaml;q=0.9, */*;q=0.8")
	response, err := guardRedirects(r.client, checkRedirect).Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, nil, statusError(response.StatusCode)
	}
	var body io.Reader = response.Body
	if r.progress != nil {
		body = &progressReader{Reader: body, totalBytes: response.ContentLength, report: r.progress}
	}
	data, err := r.readAll(body, response.ContentLength)
	if response.Request != nil {
		u = response.Request.URL
	}
	return data, u, err
}

// statusError is an HTTP status other than 2xx.
type statusError int

func (s statusError) Error() string {
	text := fmt.Sprintf("the server returned %d %s", int(s), http.StatusText(int(s)))
	if s == http.StatusUnauthorized || s == http.StatusForbidden {
		text += "; the spec needs credentials: pass --spec-header 'Name: ${VAR}', or set GATEWAY_TOKEN if the API itself serves it"
	}
	return text
}

// guardRedirects returns a copy of client that also checks each redirect URL with allow, which may be nil.
func guardRedirects(client *http.Client, allow func(*url.URL) error) *http.Client {
	if allow == nil {
		return client
	}
	guarded := *client
	guarded.CheckRedirect = func(request *http.Request, via []*http.Request) error {
		if err := allow(request.URL); err != nil {
			return fmt.Errorf("redirected to %s: %w", formatDisplayName(request.URL), err)
		}
		if client.CheckRedirect != nil {
			return client.CheckRedirect(request, via)
		}
		if len(via) >= 10 {
			return errors.New("too many redirects")
		}
		return nil
	}
	return &guarded
}

type progressReader struct {
	io.Reader
	readBytes, totalBytes int64
	report                func(read, total int64)
}

func (p *progressReader) Read(buffer []byte) (int, error) {
	n, err := p.Reader.Read(buffer)
	if n > 0 {
		p.readBytes += int64(n)
		p.report(p.readBytes, p.totalBytes)
	}
	return n, err
}
