package main

import (
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/server"
)

func TestTheSampleCallIsRepaired(t *testing.T) {
	call, err := os.Open("call.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer call.Close()
	var out strings.Builder
	if err := server.NewStdioServer(newServer()).Listen(t.Context(), call, &out); err != nil {
		t.Fatal(err)
	}
	if want := "order 9007199254740993: 2 items, express false"; !strings.Contains(out.String(), want) {
		t.Errorf("got %s, want %s", &out, want)
	}
}
