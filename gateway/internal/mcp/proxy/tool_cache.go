package proxy

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/channel"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/client"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

const (
	// listWaitTimeout is how long a call waits for the tool list. A later response is still cached.
	listWaitTimeout = 10 * time.Second
	// listTimeout cancels a refresh that the server never completes, so that another can start.
	listTimeout = 2 * time.Minute
	maxPages    = 10_000

	// defaultTTL applies to a list without ttlMs. minTTL lets a burst of calls share one list.
	defaultTTL = time.Minute
	minTTL     = time.Second

	// A name that is missing from the list triggers no further refresh for missTTL.
	missTTL   = 10 * time.Second
	maxMisses = 1024
)

// toolCache stores the server's tools from forwarded tools/list responses, and requests the list on a miss.
type toolCache struct {
	upstream *client.Client
	logger   *slog.Logger

	mu sync.Mutex
	// generation counts list change notifications. A tool from an earlier generation is stale.
	generation int
	tools      map[string]*cachedTool
	misses     map[string]time.Time
	refresh    *listRefresh
}

// listRefresh is one fetch of all pages of the tool list, which concurrent calls share.
type listRefresh struct {
	started time.Time
	done    chan struct{}
	err     error // set before done is closed
}

func newToolCache(upstream *client.Client, logger *slog.Logger) *toolCache {
	return &toolCache{upstream: upstream, logger: logger, tools: map[string]*cachedTool{}, misses: map[string]time.Time{}}
}

// repairFromCache repairs a call with the cached schema, or returns false if a refresh is needed first.
func (c *toolCache) repairFromCache(m jsonrpc.Message) (repairedCall, bool) {
	c.mu.Lock()
	t, generation, missed := c.tools[m.Name], c.generation, c.misses[m.Name]
	c.mu.Unlock()
	if t == nil {
		return repairedCall{arguments: m.Arguments}, m.Name == "" || time.Since(missed) < missTTL
	}
	age := time.Since(t.cachedAt)
	if t.generation != generation || age > max(t.ttl, defaultTTL) {
		return repairedCall{}, false
	}
	// An expired schema may accept a call, but must not change one that the current schema might accept.
	repaired := t.repairArguments(m.Arguments)
	return repaired, age < t.ttl || !repaired.changed && !repaired.invalid
}

// repairCall refreshes the cache if necessary. Without a fresh schema, the arguments are unchanged.
func (c *toolCache) repairCall(ctx context.Context, m jsonrpc.Message) repairedCall {
	if repaired, ok := c.repairFromCache(m); ok {
		return repaired
	}
	refresh := c.startRefresh(rawjson.ParseObject(m.Meta).SelectProperties(mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientInfo, mcp.MetaKeyClientCapabilities))
	complete := channel.WaitForClose(ctx, refresh.done, listWaitTimeout-time.Since(refresh.started)) && refresh.err == nil

	c.mu.Lock()
	t := c.tools[m.Name]
	if t == nil && complete {
		if len(c.misses) >= maxMisses {
			clear(c.misses)
		}
		c.misses[m.Name] = time.Now()
	}
	c.mu.Unlock()
	if t == nil || t.cachedAt.Before(refresh.started) {
		return repairedCall{tool: t, arguments: m.Arguments}
	}
	return t.repairArguments(m.Arguments)
}

func (c *toolCache) startRefresh(meta rawjson.Object) *listRefresh {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.refresh != nil {
		return c.refresh
	}
	refresh := &listRefresh{started: time.Now(), done: make(chan struct{})}
	c.refresh = refresh
	go func() {
		if refresh.err = c.fetchTools(meta); refresh.err != nil && !errors.Is(refresh.err, client.ErrServerStopped) {
			c.logger.Warn("tools/list failed, so calls are forwarded without repair", "error", refresh.err)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		if refresh.err == nil {
			maps.DeleteFunc(c.tools, func(_ string, t *cachedTool) bool { return t.cachedAt.Before(refresh.started) })
		}
		c.refresh = nil
		close(refresh.done)
	}()
	return refresh
}

// fetchTools reads every page, and repeats that once if the generation changed in the meantime.
func (c *toolCache) fetchTools(meta rawjson.Object) error {
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	var params rawjson.Object
	if len(meta) > 0 {
		params = params.WithProperty("_meta", meta.EncodeJSON())
	}
	generation := c.getGeneration()
	if err := c.readPages(ctx, params, generation); err != nil || c.getGeneration() == generation {
		return err
	}
	return c.readPages(ctx, params, c.getGeneration())
}

func (c *toolCache) readPages(ctx context.Context, params rawjson.Object, generation int) error {
	seen := map[string]bool{}
	for range maxPages {
		result, err := c.upstream.SendRequest(ctx, jsonrpc.MethodListTools, params)
		if err != nil {
			return err
		}
		cursor := c.cacheToolPage(result, generation)
		if rawjson.DecodeString(cursor) == "" || seen[rawjson.DecodeString(cursor)] {
			return nil
		}
		seen[rawjson.DecodeString(cursor)] = true
		params = params.WithProperty("cursor", cursor)
	}
	return errors.New("tools/list has more than " + strconv.Itoa(maxPages) + " pages")
}

// cacheToolPage stores a page that was requested in generation, and returns its nextCursor.
func (c *toolCache) cacheToolPage(result []byte, generation int) (cursor []byte) {
	page := rawjson.ParseObject(result)
	lifetime := defaultTTL
	if ttl, err := time.ParseDuration(string(page.GetValue("ttlMs")) + "ms"); err == nil {
		lifetime = max(ttl, minTTL)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for raw := range rawjson.IterateItems(page.GetValue("tools")) {
		definition := rawjson.ParseObject(raw)
		name, schema := rawjson.DecodeString(definition.GetValue("name")), definition.GetValue("inputSchema")
		hints := readHints(definition)
		t := &cachedTool{cachedAt: time.Now(), ttl: lifetime, generation: generation}
		switch known := c.tools[name]; {
		case known != nil && known.generation > generation:
			continue
		case known != nil && bytes.Equal(known.raw, schema) && known.hints == hints:
			t.inputSchema = known.inputSchema
		default:
			t.inputSchema = newInputSchema(name, bytes.Clone(schema), hints)
		}
		c.tools[name] = t
	}
	return page.GetValue("nextCursor")
}

func (c *toolCache) getGeneration() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.generation
}

// invalidateOnChange starts a new generation if m indicates that the server's tools have changed.
func (c *toolCache) invalidateOnChange(m jsonrpc.Message) {
	if m.Method != jsonrpc.MethodToolsChanged && m.GetErrorCode() != mcp.HEADER_MISMATCH {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.generation++
	clear(c.misses)
}
