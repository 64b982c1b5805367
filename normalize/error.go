package normalize

import (
	"errors"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/overlay"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// Error describes why a spec or an overlay cannot be loaded.
type Error struct {
	File string // an absolute path, or a URL without credentials and query
	Line int    // 0 if the error has no line number
	Err  error
}

// Error formats e as "file:line: cause".
func (e *Error) Error() string { return syntax.FormatPosition(e.File, e.Line) + ": " + e.Err.Error() }

// Unwrap returns the cause, which is [fs.ErrNotExist] for a missing file.
func (e *Error) Unwrap() error { return e.Err }

// ErrUnmatchedRestriction is the cause of an [*Error] for an overlay action that removes or hides a node
// which the spec does not have.
var ErrUnmatchedRestriction = overlay.ErrUnmatchedRestriction

// exportError converts the error type of the internal packages to [*Error].
func exportError(err error) error {
	if sourceErr, ok := errors.AsType[*syntax.Error](err); ok {
		return (*Error)(sourceErr)
	}
	return err
}
