//go:build e2e

package e2e

import (
	"net/http"
	"strings"
	"testing"
)

// taskStoreState is the state of testdata/task_store.py.
type taskStoreState struct {
	DueDates          []string `json:"due_dates"`
	Users             []string `json:"users"`
	UsersWithSessions []string `json:"users_with_sessions"`
	CommittedRowCount int      `json:"committed_row_count"`
}

func TestFastAPIWrites(t *testing.T) {
	origin := startUvicorn(t, resolveRepositoryPath(t, "cmd", "gateway", "e2e", "testdata", "task_store.py"))
	readState := func(t *testing.T) taskStoreState {
		return requestJSON[taskStoreState](t, restClient{baseURL: origin}, http.MethodGet, "/state", "")
	}
	session := connectGateway(t, "--spec", origin, "--exclude", "delete_sessions")

	t.Run("an empty filter deletes no rows", func(t *testing.T) {
		for _, due := range []string{`"None"`, `"null"`, `null`, `""`} {
			assertToolError(t, session, "delete_tasks", `{"due":`+due+`}`, "due")
		}
		assertEqual(t, "due dates", []string{"2030-01-01", "2030-01-02"}, readState(t).DueDates)
		requireToolSuccess(t, session, "delete_tasks", `{"due":"2030-01-01"}`)
		assertEqual(t, "due dates", []string{"2030-01-02"}, readState(t).DueDates)
	})

	t.Run("a path value does not reach an excluded operation", func(t *testing.T) {
		assertToolError(t, session, "delete_user", `{"name":"ann/sessions"}`, "name")
		requireToolSuccess(t, session, "delete_user", `{"name":"bob"}`)
		state := readState(t)
		assertEqual(t, "users with sessions", []string{"ann", "bob"}, state.UsersWithSessions)
		assertEqual(t, "users", []string{"ann"}, state.Users)
	})

	t.Run("a streaming POST larger than the result limit commits", func(t *testing.T) {
		text := requireToolSuccess(t, session, "import_rows", `{"row_count":300}`)
		assertEqual(t, "committed row count", 300, readState(t).CommittedRowCount)
		assertEqual(t, "result contains the first event", true, strings.Contains(text, "row 0 "))
		assertEqual(t, "result contains the last event", true, strings.Contains(text, "committed"))
	})
}
