package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gateway": main})
}

// TestScripts runs the command-line scripts. Each has shop.yaml in its directory, the URL of an echo backend in
// $BACKEND, and the URL of a closed port in $DOWN.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup:               setUpScriptEnvironment,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": assertExitCode, "resave": convertEncoding},
	})
}

func setUpScriptEnvironment(env *testscript.Env) error {
	backend := httptest.NewServer(newEchoBackend(env.WorkDir))
	env.Defer(backend.Close)
	env.Setenv("BACKEND", backend.URL)
	env.Setenv("DOWN", "http://127.0.0.1:1")
	env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	shop, err := os.ReadFile(filepath.Join("..", "..", "gateway", "testdata", "shop.yaml"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(env.WorkDir, "shop.yaml"), shop, 0o600)
}

// newEchoBackend serves the files in directory/public, fails for the lamp 404 and the path /401, and otherwise echoes
// the request as plain text.
func newEchoBackend(directory string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if file, err := os.ReadFile(filepath.Join(directory, "public", r.URL.Path)); err == nil {
			_, _ = w.Write(file)
			return
		}
		if strings.HasSuffix(r.URL.Path, "/404") {
			http.Error(w, "no such lamp", http.StatusNotFound)
			return
		}
		if r.URL.Path == "/401" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprintln(w, r.Method, r.RequestURI)
		_ = r.Header.Write(w)
		_, _ = io.Copy(w, r.Body)
	})
}

// assertExitCode implements "exits CODE COMMAND...", which runs a command and checks its exit code.
func assertExitCode(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	script.Check(err)
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, expected %s", status, args[0])
	}
}

// convertEncoding implements "resave utf8bom|utf16 FROM TO", which copies a file with a byte order mark and CRLF, as
// Windows tools save it.
func convertEncoding(script *testscript.TestScript, _ bool, args []string) {
	encoding := unicode.UTF8BOM
	if args[0] == "utf16" {
		encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	text, err := encoding.NewEncoder().String(strings.ReplaceAll(script.ReadFile(args[1]), "\n", "\r\n"))
	script.Check(err)
	script.Check(os.WriteFile(script.MkAbs(args[2]), []byte(text), 0o600))
}
