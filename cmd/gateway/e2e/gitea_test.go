//go:build e2e && unix

package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
)

// pdfContent is not valid UTF-8, so any text conversion changes it.
const pdfContent = "%PDF-1.7\n\x00\xff\xfe\r\n%%EOF\n"

// downloadAttachments returns the content of each attachment of the issue at issuePath, by file name.
func (u giteaUser) downloadAttachments(t *testing.T, issuePath string) map[string]string {
	t.Helper()
	contents := map[string]string{}
	webClient := restClient{baseURL: u.origin, header: u.header}
	for _, attachment := range requestJSON[[]struct{ Name, UUID string }](t, u.restClient, http.MethodGet, issuePath+"/assets", "") {
		contents[attachment.Name] = string(webClient.requireSuccess(t, http.MethodGet, "/attachments/"+attachment.UUID, ""))
	}
	return contents
}

func TestGitea(t *testing.T) {
	account := startGitea(t).createUser(t, "ann")
	pdfFile := writeTempFile(t, "report.pdf", pdfContent)
	session := account.connectGateway(t, "--tools", "all", "--files-dir", filepath.Dir(pdfFile))
	encodedPDF := base64.StdEncoding.EncodeToString([]byte(pdfContent))
	createIssue := func(t *testing.T, repository string) string {
		issuesPath := account.createRepository(t, repository) + "/issues"
		account.requireSuccess(t, http.MethodPost, issuesPath, `{"title":"Report"}`)
		return issuesPath + "/1"
	}

	t.Run("a file path is not uploaded as content", func(t *testing.T) {
		issuePath := createIssue(t, "paths")
		for _, path := range []string{pdfFile, "./report.pdf", "~/Documents/report.pdf"} {
			arguments := fmt.Sprintf(`{"owner":"ann","repo":"paths","index":1,"name":"report.pdf","attachment":%q}`, path)
			assertToolError(t, session, "issueCreateIssueAttachment", arguments, "file:")
		}
		assertEqual(t, "attachments", map[string]string{}, account.downloadAttachments(t, issuePath))
	})

	t.Run("an upload preserves the name and bytes", func(t *testing.T) {
		issuePath := createIssue(t, "uploads")
		for _, attachment := range []string{"file:report.pdf", "data:application/pdf;name=inline.pdf;base64," + encodedPDF} {
			requireToolSuccess(t, session, "issueCreateIssueAttachment", fmt.Sprintf(`{"owner":"ann","repo":"uploads","index":1,"attachment":%q}`, attachment))
		}
		expected := map[string]string{"report.pdf": pdfContent, "inline.pdf": pdfContent}
		assertEqual(t, "attachments", expected, account.downloadAttachments(t, issuePath))
	})

	t.Run("quoted arguments create the intended issue", func(t *testing.T) {
		type label struct{ ID int }
		type assignee struct{ Login string }
		type issue struct {
			Title, Body, State string
			Labels             []label
			Assignees          []assignee
		}
		repositoryPath := account.createRepository(t, "shop")
		bugLabel := requestJSON[label](t, account.restClient, http.MethodPost, repositoryPath+"/labels", `{"name":"bug","color":"#ff0000"}`)
		requireToolSuccess(t, session, "issueCreateIssue", fmt.Sprintf(`{"owner":"ann","repo":"shop","title":"404","body":"[1, 2]",
			"labels":"[\"%d\"]","assignees":"['ann']","closed":"false","milestone":null}`, bugLabel.ID))
		expected := []issue{{Title: "404", Body: "[1, 2]", State: "open", Labels: []label{bugLabel}, Assignees: []assignee{{"ann"}}}}
		assertEqual(t, "issues", expected, requestJSON[[]issue](t, account.restClient, http.MethodGet, repositoryPath+"/issues?state=all", ""))
	})
}
