package main

import (
	"io"
	"strconv"
	"strings"
	"testing"
)

func FuzzLogLineIsPrintedWithoutControlCharacters(f *testing.F) {
	f.Add([]byte(`{"version":1,"tool":"a\u001b[2J","outcome":"ok","error":"a\r\nb","arguments":{"a":"` + "\u202e" + `"},"repairs":[{"path":"\b"}]}`))
	f.Add([]byte(`{"version":1,"id":"\u0007","outcome":"started","time":"2026-01-02T03:04:05Z"}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		var output strings.Builder
		printer := newLogPrinter(&output, io.Discard)
		printer.printLine(line)
		if err := printer.flushOutput(); err != nil || strings.ContainsFunc(output.String(), func(r rune) bool { return r != '\n' && !strconv.IsGraphic(r) }) {
			t.Fatalf("got %q, %v", &output, err)
		}
	})
}
