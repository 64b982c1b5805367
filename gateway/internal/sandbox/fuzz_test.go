package sandbox

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// FuzzMessageFraming cuts a stream of two messages, as a killed child does. Only complete messages may be received.
func FuzzMessageFraming(f *testing.F) {
	f.Add("text", []byte("data"), uint(0))
	f.Add("", []byte("\n\x00data"), uint(2))
	f.Fuzz(func(t *testing.T, text string, data []byte, missingBytes uint) {
		var stream bytes.Buffer
		sender := newConnection(nil, &stream)
		var ends []int
		for range 2 {
			if err := sender.sendMessage(message{Kind: kindResult, Text: text, data: data}); err != nil {
				t.Fatal(err)
			}
			ends = append(ends, stream.Len())
		}
		size := stream.Len() - int(missingBytes%uint(stream.Len()))
		receiver := newConnection(bytes.NewReader(stream.Bytes()[:size]), io.Discard)
		for _, end := range ends {
			received, err := receiver.receiveMessage()
			if (err == nil) != (end <= size) || err == nil && (received.Text != text || !bytes.Equal(received.data, data)) {
				t.Fatalf("%d of %d bytes: got %+v, %v", size, end, received, err)
			}
		}
	})
}

func FuzzDecodeInputEqualsTheLibrary(f *testing.F) {
	f.Add([]byte(`{"a":[1e400,9007199254740993,null,true,{"a":"\u00e9"}],"":{}}`))
	f.Add([]byte(`{"a":[1,`))
	f.Fuzz(func(t *testing.T, input []byte) {
		actual, err := decodeInput(bytes.NewReader(input))
		if !jsontext.Value(input).IsValid() {
			return
		}
		var expected any
		decoder := json.NewDecoder(bytes.NewReader(input))
		decoder.UseNumber()
		if decoder.Decode(&expected) != nil || err != nil || !reflect.DeepEqual(actual, expected) {
			t.Fatalf("got %v, %v; expected %v", actual, err, expected)
		}
	})
}
