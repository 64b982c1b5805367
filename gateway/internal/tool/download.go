package tool

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/download"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/render"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const maxMediaTypeChars = 100

// selectFiles returns what the file: arguments of a client's call may read, or nil.
func (o *Operation) selectFiles(client *Client) fs.FS {
	if client.Downloads == nil {
		return o.config.Files
	}
	return openapi.FileSet{FS: o.config.Files, FindDirectory: client.Downloads.FindDirectory}
}

// A downloader saves the binary body of one call. It is the call's [backend.BodySink].
type downloader struct {
	client    *Client
	mediaType string
	file      download.File
}

func (d *downloader) GetBufferLimit() int {
	return max(d.client.Profile.MaxResultBytes, render.MaxMediaBytes)
}

func (d *downloader) AcceptsBody(contentType string, peek func() []byte) (isBinary bool) {
	d.mediaType, isBinary = response.DetectBinaryType(contentType, peek)
	return isBinary
}

func (d *downloader) SaveBody(source backend.BodySource, body io.Reader) (err error) {
	if source.Size > download.MaxFileBytes {
		return download.ErrTooLarge
	}
	d.file, err = d.client.Downloads.SaveFile(download.SelectFileName(source.Disposition, source.Path, d.mediaType), body)
	return err
}

// replaceBody saves a buffered body that the client cannot use, and replaces a saved body with the file's description.
// An image or audio body that the client can show stays in the result too. It returns the file's URL if it replaced the
// body, and "" otherwise.
func (d *downloader) replaceBody(decoded *response.Response) (fileURL string) {
	body := decoded.Body
	if !decoded.IsSaved {
		canShow := d.client.Profile.CanShow(body.MediaType)
		if body.Kind == response.Text || decoded.IsError || decoded.OmittedBytes > 0 || canShow && len(body.Data) <= d.client.Profile.MaxResultBytes {
			return ""
		}
		d.mediaType = body.MediaType
		source := backend.BodySource{Disposition: decoded.Header.Get("Content-Disposition"), Path: decoded.URL.Path}
		if err := d.SaveBody(source, bytes.NewReader(body.Data)); err != nil {
			decoded.Notes = append(decoded.Notes, fmt.Sprintf("The body could not be saved: %v.", err))
			return ""
		}
		if canShow && body.Kind != response.Resource {
			decoded.Notes = append(decoded.Notes, "The body is also saved as "+d.file.FormatURL())
			return ""
		}
	}
	decoded.Body = response.Body{Kind: response.Text, IsJSON: true, Data: fmt.Appendf(nil, `{"url":%s,"type":%s,"size":%d}`,
		rawjson.QuoteString(d.file.FormatURL()), rawjson.QuoteString(truncate.LimitRunes(d.mediaType, maxMediaTypeChars)), d.file.Size)}
	decoded.Notes = append(decoded.Notes, "The body is saved to a file. To upload it, pass its url as a file or base64 argument.")
	return d.file.FormatURL()
}
