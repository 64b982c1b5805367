package gateway

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/catalog"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/download"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/server"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/seal"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
)

// Gateway serves the operations of one or more APIs as tools. It is safe for concurrent use.
type Gateway struct {
	opts    Options
	sources []*specSource
	// selection holds the filters that apply to all APIs together.
	selection       catalog.Selection
	operationConfig tool.OperationConfig
	pipeline        tool.Handler
	downloads       *download.Store
	filesRoot       *os.Root
	responseBudget  *membudget.Budget
	recorder        *telemetry.Recorder
	auditor         tool.Auditor
	server          *server.Server
	// sealer has the keys of GATEWAY_SEAL_KEYS, or a random key.
	sealer           *seal.Sealer
	confirmationRule catalog.ConfirmationRule
	startTime        time.Time

	// snapshot is replaced while publishMutex is held.
	snapshot     atomic.Pointer[toolSnapshot]
	publishMutex sync.Mutex
	// hasListedTools is set once a client has received a tool list, which a first load then outdates.
	hasListedTools atomic.Bool
	firstCallOnce  sync.Once

	stopLoaders context.CancelFunc
	loaders     sync.WaitGroup
}

// New loads the specs and returns a Gateway, which the caller closes. opts may be nil.
//
// A local spec that cannot be served is an error. A spec at a URL loads in the background and is retried
// until it succeeds, so that a service which is still starting never blocks a client; see [Gateway.Wait].
func New(ctx context.Context, apis []API, opts *Options) (*Gateway, error) {
	resolved, err := opts.applyDefaults()
	if err != nil {
		return nil, err
	}
	sealer, err := seal.New(resolved.Getenv(seal.KeysVariable))
	if err != nil {
		return nil, err
	}
	loaderCtx, stopLoaders := context.WithCancel(context.WithoutCancel(ctx))
	g := &Gateway{
		opts: resolved, sealer: sealer, stopLoaders: stopLoaders, responseBudget: backend.NewResponseBudget(),
		selection: catalog.NewSelection(resolved.Include, resolved.Exclude, resolved.TreatAsRead, false),
		recorder:  telemetry.New(resolved.Logger, resolved.MeterProvider, resolved.TracerProvider),
		downloads: download.NewStore(resolved.DownloadDir),
		operationConfig: tool.OperationConfig{
			Timeout: resolved.Timeout, MaxResultBytes: resolved.MaxResultBytes, HasOutputSchema: resolved.Structured,
			WholeBinary: resolved.WholeBinary,
		},
	}
	if g.auditor, err = g.openAuditor(); err != nil {
		stopLoaders()
		return nil, err
	}
	g.startTime, g.confirmationRule = time.Now(), catalog.NewConfirmationRule(resolved.Confirm)
	g.pipeline = g.buildPipeline()
	g.server = server.New("gateway", resolved.Version, g.newMCPTools(), resolved.Logger, g.recorder)
	if err := g.openSources(ctx, apis); err != nil {
		g.Close()
		return nil, err
	}
	for _, source := range g.sources {
		g.loaders.Go(func() { g.loadAndWatch(loaderCtx, source) })
	}
	return g, nil
}

// openSources loads the local specs and publishes the first snapshot.
func (g *Gateway) openSources(ctx context.Context, apis []API) error {
	if err := checkAPINames(apis); err != nil {
		return err
	}
	if err := g.openFilesDirectory(); err != nil {
		return err
	}
	specs := make([]specSnapshot, len(apis))
	for i, api := range apis {
		if len(apis) == 1 {
			api.Name = ""
		}
		source, err := g.newSpecSource(api, i)
		if err != nil {
			return source.addAPIName(err)
		}
		g.sources = append(g.sources, source)
		if source.isRemote {
			specs[i] = source.newFailedSnapshot(fmt.Errorf("the spec at %s is %w", source.redactURL(api.Spec), catalog.ErrStillLoading))
		} else if specs[i], err = g.loadSpec(ctx, source, specSnapshot{}); err != nil {
			return source.addAPIName(addSchemeAdvice(err, api.Spec))
		}
	}
	snapshot, err := g.newToolSnapshot(specs)
	g.snapshot.Store(snapshot)
	return err
}

func (g *Gateway) openFilesDirectory() (err error) {
	if g.opts.FilesDir == "" {
		return nil
	}
	if g.opts.FilesDir, err = filepath.Abs(g.opts.FilesDir); err == nil {
		g.filesRoot, err = os.OpenRoot(g.opts.FilesDir)
	}
	if err != nil {
		return fmt.Errorf("cannot open the directory for file arguments: %w", err)
	}
	g.operationConfig.Files = g.filesRoot.FS()
	return nil
}

// Wait returns after the first attempt to load each spec, with the error of each that failed.
func (g *Gateway) Wait(ctx context.Context) error {
	for _, source := range g.sources {
		select {
		case <-source.firstAttemptDone:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return g.snapshot.Load().catalog.LoadError
}

// Ready returns nil once there is a spec to serve, and until then the load error.
func (g *Gateway) Ready() error {
	if operations := g.snapshot.Load().catalog; len(operations.Tools) == 0 {
		return operations.LoadError
	}
	return nil
}

// Close stops loading and closes idle connections and child processes. It does not wait for running calls.
func (g *Gateway) Close() {
	g.stopLoaders()
	g.loaders.Wait()
	g.server.CloseStreams()
	sandbox.CloseIdleChildren()
	for _, source := range g.sources {
		source.client.Close()
	}
	if g.filesRoot != nil {
		_ = g.filesRoot.Close() // it was only read
	}
}
