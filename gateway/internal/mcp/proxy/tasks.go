package proxy

import (
	"bytes"
	"cmp"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// maxTasks is the number of tasks whose owner is stored. Requests for older tasks are rejected.
const maxTasks = 100_000

// taskOwners records the caller that created each task, because the server sees only one client.
type taskOwners struct {
	mu     sync.Mutex
	owners map[string]string
	order  []string
}

// recordOwner stores owner for the task in a legacy or modern call result, if there is one.
func (t *taskOwners) recordOwner(owner string, result []byte) {
	if !bytes.Contains(result, []byte(`"taskId"`)) {
		return
	}
	properties := rawjson.ParseObject(result)
	id := cmp.Or(rawjson.DecodeString(properties.GetValue("taskId")), rawjson.DecodeString(rawjson.LookupPath(properties.GetValue("task"), "taskId")))
	if id == "" {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.owners == nil {
		t.owners = map[string]string{}
	}
	if len(t.order) == maxTasks {
		delete(t.owners, t.order[0])
		t.order = t.order[1:]
	}
	t.owners[id], t.order = owner, append(t.order, id)
}

func (t *taskOwners) isOwner(owner, id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	known, ok := t.owners[id]
	return ok && known == owner
}
