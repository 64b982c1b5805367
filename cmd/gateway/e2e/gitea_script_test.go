//go:build e2e && unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestGiteaExampleScriptClosesIssuesInOneCall(t *testing.T) {
	account := startGitea(t).createUser(t, "ann")
	repositoryPath := account.createRepository(t, "shop")
	staleLabel := requestJSON[struct{ ID int }](t, account.restClient, http.MethodPost, repositoryPath+"/labels", `{"name":"stale","color":"#ff0000"}`)
	type issue struct{ Number int }
	var staleIssues []issue
	for number := 1; number <= 25; number++ {
		labels := ""
		if number%5 != 0 {
			labels, staleIssues = fmt.Sprint(staleLabel.ID), append(staleIssues, issue{number})
		}
		account.requireSuccess(t, http.MethodPost, repositoryPath+"/issues", fmt.Sprintf(`{"title":"Issue %d","labels":[%s]}`, number, labels))
	}
	code, err := os.ReadFile("../../../examples/scripts/close-stale-issues.ts")
	if err != nil {
		t.Fatal(err)
	}
	session := account.connectGateway(t)

	count := requireToolSuccess(t, session, "run_read_script",
		`{"code":"return (await paginate('issueListIssues', {owner: 'ann', repo: 'shop', limit: 10})).length"}`)
	assertEqual(t, "issue count", "25", strings.TrimSpace(count))

	arguments, _ := json.Marshal(map[string]string{"code": string(code)})
	result := requireToolSuccess(t, session, "run_write_script", string(arguments))
	t.Logf("%d bytes: %s", len(result), result)
	if !strings.HasPrefix(result, "20") || !strings.Contains(result, "20 times") || len(result) >= 500 {
		t.Error("expected the count and the list of 20 writes in under 500 bytes")
	}
	closedIssues := requestJSON[[]issue](t, account.restClient, http.MethodGet, repositoryPath+"/issues?state=closed&limit=50", "")
	slices.SortFunc(closedIssues, func(a, b issue) int { return a.Number - b.Number })
	assertEqual(t, "closed issues", staleIssues, closedIssues)
}
