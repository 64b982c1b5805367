package audit

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

func openLog(t *testing.T, path string) *Log {
	t.Helper()
	getSecrets := func() credential.Secrets { return credential.FindHeaderSecrets("X-Key", "configured-key") }
	log, err := Open(path, getSecrets, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func readLines(t *testing.T, path string) [][]byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Split(bytes.TrimSuffix(content, []byte("\n")), []byte("\n"))
}

func TestArgumentsAreMasked(t *testing.T) {
	log := openLog(t, filepath.Join(t.TempDir(), "log"))
	for arguments, expected := range map[string]string{
		`{"id": 9007199254740993, "a": [1.50, {}, null], "a": "é"}`: `{"id":9007199254740993,"a":[1.50,{},null],"a":"é"}`,
		`{"max_tokens":5,"change_password":false,"key":"k"}`:        `{"max_tokens":5,"change_password":false,"key":"k"}`,
		`{"user":{"Password":"hunter2","secret":{"a":[1]},"n":1}}`:  `{"user":{"Password":"REDACTED","secret":"REDACTED","n":1}}`,
		`{"body":"{\"api_key\":\"a b\"}"}`:                          `{"body":"{\"api_key\":\"REDACTED\"}"}`,
		`{"code":"api.login({password: 'a b', n: 1})"}`:             `{"code":"api.login({password: REDACTED, n: 1})"}`,
		`{"note":"uses configured-key"}`:                            `{"note":"uses REDACTED"}`,
		`{'token': 'abc', "n":`:                                     `"{'token': REDACTED, \"n\":"`,
	} {
		if actual := string(log.StartEntry(t.Context(), "", "tool", []byte(arguments)).Arguments); actual != expected {
			t.Errorf("%s was logged as %s, expected %s", arguments, actual, expected)
		}
	}
	entry := log.StartEntry(t.Context(), "", "tool", []byte(`{"token":"a/secret"}`))
	if entry.SetRequestLine("GET /invites/a%2Fsecret?api_key=xy&n=1"); entry.Request != "GET /invites/REDACTED?api_key=REDACTED&n=1" {
		t.Errorf("the request line is %s", entry.Request)
	}
}

func FuzzMaskJSON(f *testing.F) {
	f.Add([]byte(`{"token":[1],"a":"{\"pwd\":1}"}`))
	f.Add([]byte(strings.Repeat("[", 9999) + strings.Repeat("]", 9999)))
	f.Add([]byte(`["` + strings.Repeat(strings.Repeat("x", 100_000)+`","`, 9) + "\xff\"]"))
	f.Fuzz(func(t *testing.T, arguments []byte) {
		masked := newMasker(nil, nil, nil).maskJSON(arguments)
		if len(arguments) > 0 && !json.Valid(masked) || len(masked) > 3*maxArgumentsBytes {
			t.Errorf("%.100q became %d bytes: %.100s", arguments, len(masked), masked)
		}
	})
}

func TestRepairsShowBothValues(t *testing.T) {
	log := openLog(t, filepath.Join(t.TempDir(), "log"))
	for _, test := range []struct{ before, after, path, expected string }{
		{`{"a":[{"q":"2"}]}`, `{"a":[{"q":2}]}`, "a[0].q", `"2" 2`},
		{`{"a":"[{\"q\":\"2\"}]"}`, `{"a":[{"q":2}]}`, "a[0].q", `"2" 2`},
		{`{"a":{"q":"2","r":1}}`, `{"a":[{"q":2,"r":1}]}`, "a[0].q", `"2" 2`},
		{`{"input":{"a.b":"2"}}`, `{"a.b":2}`, `["a.b"]`, `"2" 2`},
		{`{"a":"1,2"}`, `{"a":[1,2]}`, "a[1]", `"1,2" 2`},
		{`{"a":null,"b":1}`, `{"b":1}`, "a", `null `},
		{`{"password":12345}`, `{"password":"12345"}`, "password", `"REDACTED" "REDACTED"`},
	} {
		entry := log.StartEntry(t.Context(), "", "tool", []byte(test.before))
		entry.AddRepairs([]byte(test.before), []byte(test.after), []coerce.Repair{{Path: test.path}})
		if actual := string(entry.Repairs[0].Before) + " " + string(entry.Repairs[0].After); actual != test.expected {
			t.Errorf("%+v: the values are %s", test, actual)
		}
	}
}

func TestRepairsWithOnePrefixHaveTheirOwnValues(t *testing.T) {
	before := []byte(`{"a":[{"q":"1","r":"2"},{"q":"3"}],"b":"1234567890","token":"1234567890"}`)
	after := []byte(`{"a":[{"q":1,"r":2},{"q":3}],"b":1234567890,"token":"1234567890"}`)
	entry := openLog(t, filepath.Join(t.TempDir(), "log")).StartEntry(t.Context(), "", "tool", before)
	entry.AddRepairs(before, after, []coerce.Repair{{Path: "a[0].q"}, {Path: "a[1].q"}, {Path: "a[0].r"}, {Path: "b"}})
	for i, expected := range []string{`"1" 1`, `"3" 3`, `"2" 2`, `"REDACTED" "REDACTED"`} {
		if actual := string(entry.Repairs[i].Before) + " " + string(entry.Repairs[i].After); actual != expected {
			t.Errorf("the values of %s are %s, expected %s", entry.Repairs[i].Path, actual, expected)
		}
	}
}

func TestLogsShareAndRotateOneFile(t *testing.T) {
	const writerCount, recordCount = 4, 50
	path := filepath.Join(t.TempDir(), "log")
	logs := make([]*Log, writerCount)
	for i := range logs {
		logs[i] = openLog(t, path)
		logs[i].StartEntry(t.Context(), "", "first", nil).WriteOutcome("ok", "")
	}
	if err := os.Rename(path, path+".1"); err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	for _, log := range logs {
		writers.Go(func() {
			for range recordCount {
				log.StartEntry(t.Context(), "", "tool", []byte(`"`+strings.Repeat("x", 20_000)+`"`)).WriteOutcome("ok", "")
			}
		})
	}
	writers.Wait()
	lines := readLines(t, path)
	if rotated := readLines(t, path+".1"); len(lines) != writerCount*recordCount || len(rotated) != writerCount {
		t.Errorf("the files have %d and %d lines", len(lines), len(rotated))
	}
	for _, line := range lines {
		if !json.Valid(line) {
			t.Fatalf("invalid line %.100s", line)
		}
	}
}

func TestExistingFileIsMadePrivateAndKeepsLinesSeparate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, []byte(`{"version":1,"ti`), 0o644); err != nil {
		t.Fatal(err)
	}
	openLog(t, path).StartEntry(t.Context(), "", "tool", nil).WriteOutcome("ok", "")
	if lines := readLines(t, path); len(lines) != 2 || !json.Valid(lines[1]) {
		t.Errorf("the lines are %q", lines)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != fileMode {
		t.Errorf("the file is %v, %v", info, err)
	}
}
