package confirm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

// maxDetailBytes limits the request in a prompt. It exceeds the size limit of a script, so code is never truncated.
const maxDetailBytes = 100_000

// Prompt is the question about one call.
type Prompt struct {
	// Tool is the name of the operation or of the script tool.
	Tool string
	// Message shows the request or the script, with secrets masked and control characters escaped.
	Message string
	// digest identifies what would be sent, including the parts that Message masks or omits.
	digest []byte
}

func newOperationPrompt(ctx context.Context, call *tool.Call) (Prompt, error) {
	preview, err := previewRequest(ctx, call)
	if err != nil {
		return Prompt{}, err
	}
	name, request := getToolName(call), call.HTTPRequest
	requestLine, _, _ := strings.Cut(preview, "\n")
	question := "Allow " + name + " to send this request?"
	if call.PageLimit > 0 {
		question = fmt.Sprintf("Allow %s to send this request, and to read up to %d pages?", name, call.PageLimit)
	}
	if !utf8.Valid(request.Body) { // the preview has only the size of such a body
		preview += "Built from: " + string(call.Arguments.JSON)
	}
	head := fmt.Appendf(nil, "%q %q %q %q %q", question, requestLine, request.Path, request.Query, request.Header)
	return Prompt{Tool: name, Message: formatMessage(question, preview), digest: computeDigest(head, request.Body)}, nil
}

// previewRequest returns the text of a dry run of call.
func previewRequest(ctx context.Context, call *tool.Call) (string, error) {
	dryRun := *call
	dryRun.Request.IsDryRun = true
	response, err := call.Tool.Invoke(ctx, &dryRun)
	if err != nil {
		return "", err
	}
	defer response.Release()
	return string(response.Body.Data), nil
}

func newScriptPrompt(name string, call *tool.Call) (Prompt, error) {
	var arguments struct {
		Code string `json:"code"`
	}
	// Strict decoding rejects a duplicate name, of which the prompt and the script tool could read different values.
	if err := json.Unmarshal(call.Arguments.JSON, &arguments); err != nil {
		return Prompt{}, err
	}
	const question = "Allow this script to run? It can change data, and its requests are sent without further confirmation."
	return Prompt{Tool: name, Message: formatMessage(question, arguments.Code), digest: computeDigest([]byte(name), []byte(arguments.Code))}, nil
}

func computeDigest(head, body []byte) []byte {
	hash := sha256.New()
	hash.Write(fmt.Appendf(nil, "%d:%s", len(head), head))
	hash.Write(body)
	return hash.Sum(nil)
}

func formatMessage(question, detail string) string {
	shown := truncate.LimitBytes(detail, maxDetailBytes)
	if len(shown) < len(detail) {
		question += fmt.Sprintf(" Its last %d bytes are not shown.", len(detail)-len(shown))
	}
	return escapeInvisibleCharacters(question + "\n\n" + strings.TrimRight(shown, "\n"))
}

// escapeInvisibleCharacters keeps terminal sequences and bidirectional overrides from hiding a part of text.
func escapeInvisibleCharacters(text string) string {
	var escaped strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, `\u{%x}`, r)
		}
	}
	return escaped.String()
}
