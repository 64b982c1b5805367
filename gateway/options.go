package gateway

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/render"
)

// Defaults for the zero values in [Options].
const (
	// DefaultTimeout cancels a call before the 60 seconds after which most clients time out without an explanation.
	DefaultTimeout = 55 * time.Second
	// DefaultMaxResultBytes is about 10,000 tokens. A client that truncates smaller results gets its own limit.
	DefaultMaxResultBytes = render.DefaultMaxBytes
)

// ToolMode selects how operations are listed.
type ToolMode string

// The tool modes.
const (
	// ToolsAuto is ToolsAll for up to 120 operations and a list of about 100,000 bytes, and ToolsSearch above either.
	ToolsAuto ToolMode = "auto"
	// ToolsAll lists one tool for each operation.
	ToolsAll ToolMode = "all"
	// ToolsSearch lists four tools that find, describe and call operations.
	ToolsSearch ToolMode = "search"
)

// Options holds the settings that apply to all APIs. The zero value of each field is its default.
type Options struct {
	// Tools is ToolsAuto by default.
	Tools ToolMode
	// Client is one of [ListClients], whose profile then applies to every client. By default a client's name selects one.
	Client string
	// Include, Exclude and TreatAsRead are as in [API], over the operations of all APIs together.
	Include, Exclude, TreatAsRead []string
	// Roles, if not empty, limits each caller to the first role that matches it. [NewService] assigns the roles. A caller
	// without one gets no tools.
	Roles []Role
	// Role names the role of calls that have no HTTP caller: those on stdio and of [Gateway.Call].
	Role string
	// Confirm selects the calls that the user must approve: "writes", "destructive", or patterns as in [API.Include].
	// An MCP client asks its user by elicitation.
	Confirm []string
	// OnConfirm asks the user for [Gateway.Call]. Without it, a call that Confirm selects is rejected.
	OnConfirm ConfirmFunc
	// Lenient sends arguments that violate the schema, for specs that are wrong about their own API.
	Lenient bool
	// FilesDir is the directory that file: arguments may read. Without it they are rejected.
	FilesDir string
	// DownloadDir is where binary bodies are saved that do not fit a result; file: arguments may read those too.
	// [Gateway.ServeStdio] defaults to a directory in the user's cache, [Gateway.Call] has no default, and HTTP never saves.
	DownloadDir string
	// Timeout bounds a call's time at the backend, retries included.
	Timeout time.Duration
	// MaxResultBytes is the size above which a response is truncated.
	MaxResultBytes int
	// WholeBinary returns a binary body of any size up to the response limit, for a caller that saves it.
	WholeBinary bool
	// WholeText does the same for text and JSON, unless MaxResultBytes or Client selects a limit.
	WholeText bool
	// Structured adds output schemas and structured content.
	Structured bool
	// JQ runs the _jq argument, which is not offered without it. See [ChildJQ].
	JQ JQRunner
	// Scripts is ScriptsOff by default.
	Scripts ScriptMode

	// Watch reloads a spec when its files or URL change.
	Watch bool
	// PollInterval is how often Watch fetches a URL: by default every 2 s on loopback and 5 min elsewhere.
	PollInterval time.Duration
	// Progress is called with the downloaded byte count of a spec. A total below zero is unknown.
	Progress func(read, total int64)
	// OnMismatch, if set, is called if the first attempt reads a spec at a URL that conflicts with the options, as with a
	// filter that matches nothing. [New] returns such an error for a local spec. Loading is still retried.
	OnMismatch func(error)
	// OnFirstCall, if set, is called before the first tool call runs, which marks the end of startup. It must not block.
	OnFirstCall func()
	// ListOnly accepts a spec that names no usable server, for a gateway that will not be called.
	ListOnly bool

	// Getenv reads credential variables such as GATEWAY_TOKEN. It is [os.Getenv] by default.
	Getenv func(name string) string
	// Version is reported to clients and backends.
	Version string
	// AuditLog is a file to which a JSON line is appended for each call; see [AuditRecord]. A write is rejected if that fails.
	AuditLog string
	// Logger, MeterProvider and TracerProvider never get argument values or secrets. Nil turns each off.
	Logger         *slog.Logger
	MeterProvider  metric.MeterProvider
	TracerProvider trace.TracerProvider
}

// minResultBytes is the smallest limit at which a truncated response is still useful.
const minResultBytes = 100

// Validate returns the error that [New] would give for the options themselves.
func (o *Options) Validate() error {
	_, err := o.applyDefaults()
	return err
}

// applyDefaults returns a validated copy of o, which may be nil.
func (o *Options) applyDefaults() (Options, error) {
	var resolved Options
	if o != nil {
		resolved = *o
	}
	resolved.Tools = cmp.Or(resolved.Tools, ToolsAuto)
	resolved.Scripts = cmp.Or(resolved.Scripts, ScriptsOff)
	resolved.Timeout = cmp.Or(resolved.Timeout, DefaultTimeout)
	resolved.MaxResultBytes = cmp.Or(resolved.MaxResultBytes, DefaultMaxResultBytes)
	resolved.Version = cmp.Or(resolved.Version, "dev")
	resolved.Logger = cmp.Or(resolved.Logger, slog.New(slog.DiscardHandler))
	if resolved.Getenv == nil {
		resolved.Getenv = os.Getenv
	}
	switch {
	case resolved.Tools != ToolsAuto && resolved.Tools != ToolsAll && resolved.Tools != ToolsSearch:
		return resolved, fmt.Errorf("invalid tool mode %q; expected auto, all or search", resolved.Tools)
	case resolved.Scripts != ScriptsOff && resolved.Scripts != ScriptsAuto && resolved.Scripts != ScriptsOn:
		return resolved, fmt.Errorf("invalid script mode %q; expected off, auto or on", resolved.Scripts)
	case resolved.Timeout < 0 || resolved.PollInterval < 0:
		return resolved, fmt.Errorf("the timeout (%v) and the poll interval (%v) cannot be negative", resolved.Timeout, resolved.PollInterval)
	case resolved.MaxResultBytes < minResultBytes:
		return resolved, fmt.Errorf("the maximum result size is %d bytes; the minimum is %d", resolved.MaxResultBytes, minResultBytes)
	}
	return resolved, cmp.Or(checkClientName(resolved.Client), resolved.validateRoles())
}
