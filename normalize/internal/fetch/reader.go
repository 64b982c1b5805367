package fetch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"

	"github.com/cespare/xxhash/v2"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// expansionFactor times the size of a YAML file is what its aliases may add without counting toward AliasExcessBytes.
const expansionFactor = 4

// Reader reads and parses the files and URLs of one spec, within one size limit.
type Reader struct {
	client     *http.Client
	progress   func(read, total int64) // may be nil
	normalizer syntax.ChildNormalizer

	Version         oas.Version
	DeclaredVersion string
	Sources         []string // the path or URL of each file that was read
	Unread          []string // the referenced files that could not be read or parsed
	Diagnostics     []diagnostic.Entry
	UsedBytes       int64 // counts toward syntax.MaxBytes
	// AliasExcessBytes is what YAML aliases add to the sources, minus expansionFactor times their size.
	AliasExcessBytes int64
	Digest           xxhash.Digest
	LimitErr         error // set if a referenced file exceeded a limit
}

// NewReader returns a reader whose sources use normalizer. client and progress may be nil.
func NewReader(client *http.Client, progress func(read, total int64), normalizer syntax.ChildNormalizer) *Reader {
	r := &Reader{client: cmp.Or(client, http.DefaultClient), progress: progress, normalizer: normalizer}
	r.Digest.Reset()
	return r
}

// OpenSource reads and parses a file or URL. checkRedirect, if not nil, can reject a redirect.
func (r *Reader) OpenSource(ctx context.Context, u *url.URL, checkRedirect func(*url.URL) error) (*syntax.Source, error) {
	data, finalURL, err := r.readBytes(ctx, u, checkRedirect)
	if err != nil {
		return nil, err
	}
	src, err := r.parseSource(data, finalURL)
	if err != nil {
		return nil, err
	}
	r.recordSource(src, data)
	return src, nil
}

// OpenReferenced is OpenSource for the target of a $ref, restricted by allowed.
func (r *Reader) OpenReferenced(ctx context.Context, u *url.URL, allowed *AccessPolicy) (*syntax.Source, error) {
	if err := cmp.Or(r.LimitErr, allowed.checkURL(u)); err != nil {
		return nil, err
	}
	src, err := r.OpenSource(ctx, u, allowed.checkURL)
	if err != nil {
		r.Unread = append(r.Unread, FormatLocation(u))
	}
	if errors.Is(err, syntax.ErrTooLarge) || errors.Is(err, syntax.ErrAliasBomb) {
		r.LimitErr = err
	}
	return src, err
}

// readBytes returns the content of u, and the URL after redirects.
func (r *Reader) readBytes(ctx context.Context, u *url.URL, checkRedirect func(*url.URL) error) (data []byte, finalURL *url.URL, err error) {
	if IsFile(u) {
		finalURL = u
		data, err = r.readFile(ToFilePath(u))
	} else {
		data, finalURL, err = r.downloadURL(ctx, u, checkRedirect)
	}
	// The messages of these two error types contain the URL or path, including secrets.
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	} else if wrapped, ok := errors.AsType[*fs.PathError](err); ok {
		err = wrapped.Err
	}
	if err != nil {
		return nil, nil, &syntax.Error{File: formatDisplayName(u), Err: err}
	}
	return data, finalURL, nil
}

func (r *Reader) parseSource(data []byte, from *url.URL) (*syntax.Source, error) {
	src := &syntax.Source{Normalizer: r.normalizer, Name: "spec", BaseURL: from}
	if from != nil {
		src.Name = formatDisplayName(from)
	}
	if err := src.ParseBytes(data); err != nil {
		return nil, err
	}
	if src.InvalidUTF8Line > 0 {
		r.Diagnostics = append(r.Diagnostics, diagnostic.Entry{Kind: diagnostic.Repaired, File: src.Name, Line: src.InvalidUTF8Line,
			Message: "bytes that are not UTF-8 were replaced by U+FFFD; save the file as UTF-8"})
	}
	if r.UsedBytes+int64(src.SizeBytes) > syntax.MaxBytes {
		return nil, &syntax.Error{File: src.Name, Err: syntax.ErrTooLarge}
	}
	return src, nil
}

// recordSource adds src to the size total, the digest and Sources.
func (r *Reader) recordSource(src *syntax.Source, data []byte) {
	r.UsedBytes += int64(src.SizeBytes)
	r.AliasExcessBytes += max(0, src.ExpansionBytes-expansionFactor*int64(len(data)))
	_, _ = r.Digest.Write(data) // never fails
	if src.BaseURL != nil {
		r.Sources = append(r.Sources, FormatLocation(src.BaseURL))
	}
}

func (r *Reader) readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return r.readAll(file, info.Size())
}

var errNoSpec = errors.New(`not an OpenAPI document: it has no "openapi" or "swagger" version`)

// ParseSpec parses data and checks that it declares a supported OpenAPI version.
func (r *Reader) ParseSpec(data []byte, from *url.URL) (*syntax.Source, error) {
	r.Diagnostics = nil // discard those of an earlier candidate URL
	src, err := r.parseSource(data, from)
	if err != nil {
		return nil, err
	}
	root := src.GetValue("", 0)
	declared := cmp.Or(root.GetProperty("openapi").ToString(), root.GetProperty("swagger").ToString())
	if !declared.IsPresent() {
		return nil, &syntax.Error{File: src.Name, Line: src.GetLineNumber(0), Err: cmp.Or(checkDocumentIndex(root), errNoSpec)}
	}
	if r.Version = oas.ParseVersion(declared.Scalar); r.Version == 0 {
		return nil, declared.NewError("OpenAPI version %q is not supported; 2.0, 3.0, 3.1 and 3.2 are", syntax.TruncateString(declared.Scalar))
	}
	r.DeclaredVersion = declared.Scalar
	r.recordSource(src, data)
	return src, nil
}
