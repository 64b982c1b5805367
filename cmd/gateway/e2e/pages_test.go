//go:build e2e && unix

package e2e

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// requireSmallResult returns the first line of a successful result of under 500 bytes.
func requireSmallResult(t *testing.T, session *mcp.ClientSession, tool, arguments string) []byte {
	t.Helper()
	text := requireToolSuccess(t, session, tool, arguments)
	t.Logf("%d bytes of arguments, %d of result: %.500s", len(arguments), len(text), text)
	if len(text) >= 500 || len(arguments) >= 500 {
		t.Errorf("%s: expected under 500 bytes in each direction", tool)
	}
	body, _, _ := strings.Cut(text, "\n")
	return []byte(body)
}

func TestGiteaPagesAndDownloads(t *testing.T) {
	account := startGitea(t).createUser(t, "ann")
	repository := account.createRepository(t, "shop")
	session := account.connectGateway(t)

	t.Run("one call counts 231 issues by label", func(t *testing.T) {
		labels, expected := []string{"bug", "docs", "stale"}, map[string]int{}
		var labelIDs []int
		for _, name := range labels {
			body := fmt.Sprintf(`{"name":%q,"color":"#00aabb"}`, name)
			labelIDs = append(labelIDs, requestJSON[struct{ ID int }](t, account.restClient, http.MethodPost, repository+"/labels", body).ID)
		}
		for number := range 231 {
			index := number % 5 % len(labels)
			account.requireSuccess(t, http.MethodPost, repository+"/issues", fmt.Sprintf(`{"title":"Issue %d","labels":[%d]}`, number, labelIDs[index]))
			expected[labels[index]]++
		}
		for _, limit := range []string{"", `"limit":100,`} { // Gitea caps the page size at 50
			counts := requireSmallResult(t, session, "call_read_operation", formatDispatchArguments("issueListIssues",
				`{"owner":"ann","repo":"shop",`+limit+`"_pages":20,"_jq":"map(.labels[].name) | group_by(.) | map({(.[0]): length}) | add"}`))
			assertEqual(t, "issue counts", expected, decodeJSON[map[string]int](t, counts))
		}
	})

	t.Run("a 300 KB PDF is downloaded and committed by its URL", func(t *testing.T) {
		content := make([]byte, 300_000)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		copy(content, pdfContent)
		account.requireSuccess(t, http.MethodPost, repository+"/contents/report.pdf", fmt.Sprintf(`{"content":%q}`, base64.StdEncoding.EncodeToString(content)))
		saved := decodeJSON[struct{ URL string }](t, requireSmallResult(t, session, "call_read_operation",
			formatDispatchArguments("repoGetRawFile", `{"owner":"ann","repo":"shop","filepath":"report.pdf"}`)))
		// Gitea's response repeats the content.
		requireSmallResult(t, session, "call_write_operation", formatDispatchArguments("repoCreateFile",
			fmt.Sprintf(`{"owner":"ann","repo":"shop","filepath":"copy.pdf","content":%q,"_jq":".commit.sha"}`, saved.URL)))
		assertEqual(t, "the copy equals the PDF", true, slices.Equal(content, account.requireSuccess(t, http.MethodGet, repository+"/raw/copy.pdf", "")))
	})
}

func TestPrefectPages(t *testing.T) {
	server := startPrefect(t)
	var names []string
	for number := range 23 {
		names = append(names, fmt.Sprintf("run-%02d", number))
	}
	server.createFlowRuns(t, "etl", append(names, "other")...)
	server.requireSuccess(t, http.MethodGet, "/openapi.json", "") // Prefect generates it on the first request, which is slow
	session := server.connectGateway(t)
	for operation, filter := range map[string]string{"read_flow_runs": "map(.name)", "paginate_flow_runs": ".results | map(.name)"} {
		actual := requireSmallResult(t, session, "call_read_operation", formatDispatchArguments(operation,
			fmt.Sprintf(`{"flow_runs":{"name":{"like_":"run-"}},"sort":"NAME_ASC","limit":5,"_pages":10,"_jq":%q}`, filter)))
		assertEqual(t, operation, names, decodeJSON[[]string](t, actual))
	}
}
