package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestLogFollowsRotationAndTruncation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "audit.jsonl")
		writeRecord := func(tool string) {
			if err := os.WriteFile(path, []byte(`{"version":1,"outcome":"ok","tool":"`+tool+`"}`+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		writeRecord("before_rotation")
		var output strings.Builder
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		done := make(chan error)
		go func() { done <- printLog(ctx, path, true, newLogPrinter(&output, io.Discard)) }()
		synctest.Wait()
		if err := os.Rename(path, path+".1"); err != nil {
			t.Fatal(err)
		}
		writeRecord("after_rotation")
		time.Sleep(5 * followInterval)
		synctest.Wait()
		writeRecord("shorter")
		if err := <-done; err != nil {
			t.Fatal(err)
		}
		for _, tool := range []string{"before_rotation", "after_rotation", "shorter"} {
			if strings.Count(output.String(), tool) != 1 {
				t.Errorf("expected %s once in:\n%s", tool, &output)
			}
		}
	})
}
