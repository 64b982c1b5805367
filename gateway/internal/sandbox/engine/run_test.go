package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// echoHost answers each call with its arguments. The operation "fail" returns 404.
type echoHost struct {
	pending             []Call
	callCount, maxCount int
	logs                []string
}

func (h *echoHost) SendCall(call Call) {
	h.pending = append(h.pending, call)
	h.callCount, h.maxCount = h.callCount+1, max(h.maxCount, len(h.pending))
}

func (h *echoHost) ReceiveOutcome() Outcome {
	call := h.pending[0]
	h.pending = h.pending[1:]
	outcome := Outcome{ID: call.ID, Body: call.Arguments, Status: 200}
	switch {
	case call.Name == "fail":
		outcome.Error, outcome.Status = "fail returned 404", 404
	case call.IsPaginated:
		outcome.Body = []byte(`[1,2,3]`)
	}
	return outcome
}

func (h *echoHost) WriteLog(line string) { h.logs = append(h.logs, line) }

func TestScriptResults(t *testing.T) {
	tests := []struct{ code, expected string }{
		{`interface Row {n: number}; enum Kind {A = 4}; const row = await api.echo<Row>({n: Kind.A}) as Row; return row.n // end`, `4`},
		{`return await api["echo"]({a: 9007199254740993n, b: -9007199254740993, c: "9007199254740993", d: 1.5})`, `{"a":9007199254740993,"b":-9007199254740993,"c":"9007199254740993","d":1.5}`},
		{`return [(await api.echo({id: 9007199254740993})).id === 9007199254740993, /9007199254740993/.source]`, `[true,"9007199254740993"]`},
		{`return JSON.stringify(JSON.parse('{"id":9007199254740993}'))`, `"{\"id\":9007199254740993}"`},
		{`const row = await api.echo(JSON.parse('{"__proto__":{"a":1},"é":"ü"}')); return [row.a, row, row.é]`, `[null,{"__proto__":{"a":1},"é":"ü"},"ü"]`},
		{`try { await api.fail({a: 1}) } catch (e) { return [e instanceof Error, e.status, e.body] }`, `[true,404,{"a":1}]`},
		{`let sum = 0; for await (const n of paginate("list")) sum += n; return [sum, await paginate("list", {})]`, `[6,[1,2,3]]`},
		{`async function* count() { yield 1; yield await api.echo({}) }; const all = []; for await (const n of count()) all.push(n); return all`, `[1,{}]`},
		{`return Object.groupBy([1, 2, 3], n => n % 2 ? "odd" : "even")`, `{"odd":[1,3],"even":[2]}`},
		{`const a = {d: new Date(0), m: new Map([["k", new Set([1])]])}; a.a = a; const b = structuredClone(a); return [b.a === b, b.m !== a.m, b.d, b.m]`, `[true,true,"1970-01-01T00:00:00.000Z",{"k":[1]}]`},
		{`const url = new URL("../b?q=a+b", "https://example.com/x/y/z"); return [url, url.searchParams.get("q")]`, `["https://example.com/x/b?q=a+b","a b"]`},
		{`const url = new URL("HTTP://Example.com:80/a/?x=1&y=%C3%A9"); url.searchParams.set("x", "a b"); url.hash = "h"; return [url, url.origin, [...url.searchParams], URL.canParse("/a")]`, `["http://example.com/a/?x=a+b&y=%C3%A9#h","http://example.com",[["x","a b"],["y","é"]],false]`},
		{`return String(new URLSearchParams({a: "1&2", b: 2}))`, `"a=1%262&b=2"`},
		{`return [btoa("\xff!"), atob("/yE="), 0 / 0, new Map([[1, 2]]).keys()]`, `["/yE=","ÿ!","NaN",[1]]`},
		{`const order = []; clearTimeout(setTimeout(() => order.push(0))); setTimeout(() => order.push(1)); await new Promise(r => setTimeout(r, 1)); return order`, `[1]`},
		{`return [/^\p{L}+$/u.test("Zoë"), /\P{Lu}/u.test("É"), /(?<=a)(?<b>b)/.exec("ab").groups.b]`, `[true,false,"b"]`},
		{`return [typeof process, typeof require, typeof fetch, typeof startCall].join()`, `"undefined,undefined,undefined,undefined"`},
		{`await api.echo()`, ``},
		{"#!/bin/gateway\rreturn `a\rb`", `"a\nb"`},
		{"\ufeff#!/usr/bin/env -S gateway run\r\nreturn `a\r\nb`", `"a\nb"`},
		{"\n```typescript\r\nreturn '```'\r\n```\n", "\"```\""},
		{"return '```ts\\n```'", "\"```ts\\n```\""},
		{`async (): Promise<object> => { return await api.echo({a: 1}) };`, `{"a":1}`},
		{`const unused = async () => api.fail()`, ``},
	}
	for _, test := range tests {
		if actual, err := RunScript(test.code, &echoHost{}); err != nil || string(actual) != test.expected {
			t.Errorf("%s\ngot %s, %v; expected %s", test.code, actual, err, test.expected)
		}
	}
}

func TestScriptErrors(t *testing.T) {
	tests := []struct{ code, expected string }{
		{"type A = {\n a: 1\n}\nconst a: A = undefined;\n\nreturn a.b", "TypeError: Cannot read property 'b' of undefined (line 6)"},
		{"await api.echo();\n\nawait api.fail()", "Error: fail returned 404 (line 3)"},
		{"\nawait paginate('fail')", "fail returned 404 (line 2)"},
		{"1;\nconst = 1", `SyntaxError: Expected identifier but found "=" (line 2)`},
		{"```ts\nawait api.fail()\n```", "fail returned 404 (line 2)"},
		{"#!/bin/gateway\nasync () => {\nawait api.fail() }", "fail returned 404 (line 3)"},
		{"if (true) {", "unexpected end of the script"},
		{`import fs from "fs"`, "without import or export"},
		{"}); (function () {", "unbalanced brackets"},
		{"\nconst f = () => f() + 1; f()", "call stack limit of 10000 frames (line 2)"},
		{`api.fail(); return 1`, "not awaited failed: Error: fail returned 404"},
		{`await new Promise(() => {})`, "never settles"},
		{`throw {code: 1}`, `{"code":1}`},
		{`return {row: api.echo()}`, `property "row" is a Promise`},
		{`const a = {}; a.a = a; return a`, "circular"},
		{`return "x".repeat(9e6)`, "the limit is 8388608"},
		{`await api.echo({a: "x".repeat(9e6)})`, "the limit is 8388608"},
		{`await api.echo({a: {b: NaN}})`, `property "b" is NaN`},
		{`await api.echo({a: [undefined]})`, "undefined in an array"},
		{`await api.echo({a: new Date("x")})`, "invalid Date"},
		{`await api.echo({a: Number(9007199254740993n)})`, "use a BigInt"},
		{`await api.echo({}, {})`, "takes one object"},
		{`return (1234).toLocaleString()`, "not available"},
		{`return "a10".localeCompare("a9", "en", {numeric: true})`, "not available"},
		{`return new Intl.NumberFormat()`, "Intl is not defined"},
	}
	for _, test := range tests {
		if actual, err := RunScript(test.code, &echoHost{}); err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("%s\ngot %.100s, %v; expected an error with %q", test.code, actual, err, test.expected)
		}
	}
}

func TestUnawaitedCallsFinishWithBoundedConcurrency(t *testing.T) {
	const code = `Array.from({length: 20}).forEach(async () => { await api.echo(); await api.echo() });`
	for suffix, expectedCount := range map[string]int{"": 40, "throw 1": 20} {
		host := &echoHost{}
		_, _ = RunScript(code+suffix, host)
		if host.callCount != expectedCount || host.maxCount != MaxConcurrentCalls || len(host.pending) > 0 {
			t.Errorf("with %q: got %+v, expected %d finished calls", suffix, host, expectedCount)
		}
	}
}

func TestConsoleOutputIsBounded(t *testing.T) {
	host := &echoHost{}
	_, err := RunScript(`console.log("row", {id: 1n}, null); for (let i = 0; i < 9000; i++) console.error("line")`, host)
	output := strings.Join(host.logs, "\n")
	if err != nil || host.logs[0] != `row {"id":1} null` || len(output) > maxLogBytes+100 || !strings.Contains(output, "truncated") {
		t.Errorf("got %v and %d bytes: %.100s", err, len(output), output)
	}
}

func TestSourceMapCommentReadsNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "invalid.map")
	if err := os.WriteFile(path, []byte("not a source map"), 0o600); err != nil {
		t.Fatal(err)
	}
	code := fmt.Sprintf("const comment = %q; return [eval('1' + comment), new Function('return 2' + comment)()]", "\n//# sourceMappingURL=file://"+path)
	if actual, err := RunScript(code, &echoHost{}); err != nil || string(actual) != "[1,2]" {
		t.Errorf("got %s, %v; expected the comment to be ignored", actual, err)
	}
}
