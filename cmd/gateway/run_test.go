package main

import (
	"strings"
	"testing"
)

func TestScriptEncodings(t *testing.T) {
	for _, content := range []string{"'ü'", "\ufeff'ü'", "\xff\xfe'\x00\xfc\x00'\x00", "\xfe\xff\x00'\x00\xfc\x00'"} {
		if actual, err := readScriptArguments("-", strings.NewReader(content)); err != nil || string(actual) != `{"code":"'ü'"}` {
			t.Errorf("%q: got %s, %v", content, actual, err)
		}
	}
	for _, content := range []string{"'\xfc'", "\ufeff'\xfc'"} {
		if actual, err := readScriptArguments("-", strings.NewReader(content)); err == nil {
			t.Errorf("%q: got %s, expected an error for Windows-1252", content, actual)
		}
	}
}
