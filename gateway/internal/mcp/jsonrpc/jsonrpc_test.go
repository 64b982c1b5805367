package jsonrpc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
)

func formatEnvelope(m Message) string {
	return fmt.Sprintf("id=%s method=%s name=%s meta=%s arguments=%s request=%s result=%s error=%s",
		m.ID, m.Method, m.Name, m.Meta, m.Arguments, m.RequestID, m.Result, m.Error)
}

func TestParseEnvelope(t *testing.T) {
	for _, tc := range []struct {
		name, raw, expected string
		fails               bool
	}{
		{
			name:     "call",
			raw:      `{"params": {"arguments" : {"name": 9007199254740993} , "name":"t","_meta":{"a":1}},"id":"x","method":"tools\/call"}`,
			expected: `id="x" method=tools/call name=t meta={"a":1} arguments={"name": 9007199254740993} request= result= error=`,
		},
		{
			name:     "cancellation",
			raw:      `{"method":"notifications/cancelled","params":{"requestId":7}}` + "\r",
			expected: `id= method=notifications/cancelled name= meta= arguments= request=7 result= error=`,
		},
		{
			name:     "response",
			raw:      `{"\u0069d":1,"result":{"name":"n"},"params":[1]}`,
			expected: `id=1 method= name= meta= arguments= request= result={"name":"n"} error=`,
		},
		{
			name: "truncated", fails: true,
			raw:      `{"id":4,"method":"tools/call","params":{"arguments":{"a":`,
			expected: `id=4 method=tools/call name= meta= arguments= request= result= error=`,
		},
		{
			name: "nested too deeply, with the id last", fails: true,
			raw:      `{"params":{"arguments":` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + `,"id":0},"method":"m","id":"a,b"}`,
			expected: `id="a,b" method=m name= meta= arguments= request= result= error=`,
		},
		{name: "batch", raw: `[{"id":1}]`, expected: formatEnvelope(Message{}), fails: true},
		{name: "two messages", raw: `{} {}`, expected: formatEnvelope(Message{}), fails: true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			m, err := ParseEnvelope([]byte(tc.raw))
			if actual := formatEnvelope(m); actual != tc.expected || (err != nil) != tc.fails {
				t.Errorf("actual %s, %v\nwant %s", actual, err, tc.expected)
			}
		})
	}
}

func TestWithArgumentsChangesNothingElse(t *testing.T) {
	m, err := ParseEnvelope([]byte(`{"x": 1.0, "params":{ "arguments": "a" ,"y":"a"}}`))
	if err != nil {
		t.Fatal(err)
	}
	if actual, expected := string(m.WithArguments([]byte(`{"a":1}`))), `{"x": 1.0, "params":{ "arguments": {"a":1} ,"y":"a"}}`; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func FuzzParseEnvelope(f *testing.F) {
	f.Add([]byte(`{"id":1,"method":"tools/call","params":{"name":"t","arguments":{"a":[1]}}}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		before := bytes.Clone(raw)
		m, err := ParseEnvelope(raw)
		valid := jsontext.Value(before).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if expected := valid && jsontext.Value(before).Kind() == '{'; (err == nil) != expected {
			t.Fatalf("ParseEnvelope(%q) = %v", before, err)
		}
		if actual := m.WithArguments(m.Arguments); !bytes.Equal(actual, before) {
			t.Fatalf("%q became %q", before, actual)
		}
	})
}

func TestReaderContinuesAfterOversizedLine(t *testing.T) {
	atLimit := strings.Repeat("b", MaxMessageBytes)
	r := NewReader(strings.NewReader("a\n \r\n" + atLimit + "\nc" + atLimit + "\nd"))
	var actual []string
	for {
		line, err := r.ReadLine()
		if errors.Is(err, io.EOF) {
			break
		}
		actual = append(actual, fmt.Sprintf("%c %d %v", line[0], len(line)>>20, errors.Is(err, ErrTooLarge)))
	}
	expected := []string{"a 0 false", "b 32 false", "c 0 true", "d 0 false"}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestOversizedLineKeepsItsID(t *testing.T) {
	const start, end = `{"method":"m","params":{"a":"`, `,\"id\":1}","id":2},"jsonrpc":"2.0","id":345}`
	// The second size puts a buffer boundary inside the id.
	for _, size := range []int{MaxMessageBytes + 1000, MaxMessageBytes + readBufferBytes + len("5}")} {
		line, err := NewReader(strings.NewReader(start + strings.Repeat("x", size-len(start+end)) + end + "\n")).ReadLine()
		if m, _ := ParseEnvelope(line); !errors.Is(err, ErrTooLarge) || string(m.ID) != "345" || m.Method != "m" {
			t.Errorf("%d bytes: id %s, method %q, %v", size, m.ID, m.Method, err)
		}
	}
}

func TestWriterDoesNotInterleaveLines(t *testing.T) {
	var out bytes.Buffer
	w := NewWriter(&out)
	line := strings.Repeat("x", 50_000)
	var wg sync.WaitGroup
	for range 40 {
		wg.Go(func() {
			if err := w.WriteLine([]byte(line)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if out.String() != strings.Repeat(line+"\n", 40) {
		t.Error("lines were interleaved or lost")
	}
}

func TestOversizedLinesAreRejectedByID(t *testing.T) {
	filler := strings.Repeat("x", MaxMessageBytes)
	input := `{"method":"tools/call","params":{"a":"` + filler + `","id":0},"jsonrpc":"2.0","id":7}` + "\n" +
		`{"result":{"a":"` + filler + `"},"jsonrpc":"2.0","id":"r"}` + "\n" + `{"id":"list","method":"tools/list"}`
	var delivered, rejected []string
	err := ReadMessages(strings.NewReader(input),
		func(m Message) { delivered = append(delivered, fmt.Sprintf("%s %d", m.ID, m.GetErrorCode())) },
		func(m Message) { rejected = append(rejected, fmt.Sprintf("%s %d", m.ID, m.GetErrorCode())) })
	if actual := fmt.Sprint(delivered, rejected, err); actual != `["r" -32600 "list" 0] [7 -32600] <nil>` {
		t.Error(actual)
	}
}
