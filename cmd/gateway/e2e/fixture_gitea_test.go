//go:build e2e && unix

package e2e

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// giteaConfig takes the host and port. It disables every feature that opens another port or an outbound connection.
const giteaConfig = `
[server]
HTTP_ADDR = %[1]s
HTTP_PORT = %[2]s
ROOT_URL = http://%[1]s:%[2]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[oauth2]
JWT_SIGNING_ALGORITHM = ES256
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[migrations]
ALLOWED_DOMAINS = localhost
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
`

// giteaServer is a Gitea instance on SQLite, without users.
type giteaServer struct {
	origin        string
	workDirectory string              // contains the executable, configuration and data; also HOME
	credential    *syscall.Credential // nil unless the test runs as root
}

// giteaUser is an account. Its restClient is relative to /api/v1 and sends token.
type giteaUser struct {
	restClient
	origin, name, password, token string
}

func startGitea(t *testing.T) *giteaServer {
	t.Helper()
	address := allocateAddress(t)
	host, port, _ := strings.Cut(address, ":")
	server := &giteaServer{origin: "http://" + address}
	server.workDirectory, server.credential = createUnprivilegedDirectory(t)
	// The installed executable may be below a home directory that the unprivileged user cannot traverse.
	executable, err := os.ReadFile(findExecutable(t, "gitea"))
	if err != nil {
		t.Fatal(err)
	}
	server.writeFile(t, "gitea", executable)
	server.writeFile(t, "app.ini", fmt.Appendf(nil, giteaConfig, host, port))
	startServer(t, server.newCommand(t, "web"), address)
	restClient{baseURL: server.origin}.waitUntilReady(t, "/api/healthz")
	return server
}

// createUnprivilegedDirectory returns a temporary directory and the credential of its owner. Gitea does not run as
// root, so for root the owner is the user nobody. For any other user the credential is nil.
func createUnprivilegedDirectory(t *testing.T) (string, *syscall.Credential) {
	t.Helper()
	directory := t.TempDir()
	if os.Geteuid() != 0 {
		return directory, nil
	}
	account, err := user.Lookup("nobody")
	if err != nil {
		t.Fatal(err)
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	// t.TempDir creates the parent directory with mode 0700.
	if err := errors.Join(uidErr, gidErr, os.Chmod(filepath.Dir(directory), 0o711), os.Chown(directory, uid, gid)); err != nil {
		t.Fatal(err)
	}
	return directory, &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

// writeFile creates a file in workDirectory that the Gitea process owns.
func (s *giteaServer) writeFile(t *testing.T, name string, content []byte) {
	t.Helper()
	path := filepath.Join(s.workDirectory, name)
	err := os.WriteFile(path, content, 0o700)
	if err == nil && s.credential != nil {
		err = os.Chown(path, int(s.credential.Uid), int(s.credential.Gid))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (s *giteaServer) newCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	globalFlags := []string{"--work-path", s.workDirectory, "--config", filepath.Join(s.workDirectory, "app.ini")}
	cmd := newCommand(t, filepath.Join(s.workDirectory, "gitea"), append(globalFlags, args...)...)
	cmd.Dir = s.workDirectory
	cmd.Env = append(cmd.Env, "HOME="+s.workDirectory)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.credential}
	return cmd
}

// createUser creates a regular account and an access token with all scopes.
func (s *giteaServer) createUser(t *testing.T, name string) giteaUser {
	t.Helper()
	account := giteaUser{origin: s.origin, name: name, password: rand.Text()}
	runCommand(t, s.newCommand(t, "admin", "user", "create", "--username", name, "--password", account.password,
		"--email", name+"@example.com", "--must-change-password=false"))
	basicCredentials := base64.StdEncoding.EncodeToString([]byte(name + ":" + account.password))
	account.restClient = restClient{baseURL: s.origin + "/api/v1", header: http.Header{"Authorization": {"Basic " + basicCredentials}}}
	account.token = requestJSON[struct{ SHA1 string }](t, account.restClient, http.MethodPost, "/users/"+name+"/tokens",
		`{"name":"e2e","scopes":["all"]}`).SHA1
	account.header.Set("Authorization", "token "+account.token)
	return account
}

// createRepository creates a private repository with one commit, and returns its API path.
func (u giteaUser) createRepository(t *testing.T, name string) string {
	t.Helper()
	u.requireSuccess(t, http.MethodPost, "/user/repos", fmt.Sprintf(`{"name":%q,"private":true,"auto_init":true}`, name))
	return "/repos/" + u.name + "/" + name
}

// connectGateway starts a gateway on stdio that authenticates as the user.
func (u giteaUser) connectGateway(t *testing.T, flags ...string) *mcp.ClientSession {
	t.Helper()
	return connectGateway(t, append(flags, "--spec", u.origin+"/swagger.v1.json", "--base-url", u.baseURL,
		"--header", "Authorization: token "+u.token)...)
}
