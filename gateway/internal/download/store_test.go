package download

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func mustSave(t *testing.T, store *Store, content string) File {
	t.Helper()
	file, err := store.SaveFile("a.bin", strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestSaveFileIsPrivateAndNeverOverwrites(t *testing.T) {
	store := NewStore(filepath.Join(t.TempDir(), "new"))
	first, second := mustSave(t, store, "first"), mustSave(t, store, "second")
	if content, _ := os.ReadFile(first.Path); string(content) != "first" || second.Size != 6 {
		t.Errorf("first content = %q, second = %+v", content, second)
	}
	for _, path := range []string{first.Path, filepath.Dir(first.Path), store.directory} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestSaveFileRejectsAnOversizedStream(t *testing.T) {
	store := NewStore(t.TempDir())
	store.maxFileBytes = 3
	_, err := store.SaveFile("a.bin", strings.NewReader("four"))
	if entries, _ := os.ReadDir(store.directory); !errors.Is(err, ErrTooLarge) || len(entries) > 0 {
		t.Errorf("err = %v, entries = %v", err, entries)
	}
}

func TestRemoveOldFilesKeepsOtherFiles(t *testing.T) {
	store := NewStore(t.TempDir())
	store.maxTotalBytes = 5
	oldest, otherFile := mustSave(t, store, "abc"), filepath.Join(store.directory, "download-notes", "a.txt")
	past := time.Now().Add(-time.Minute)
	if err := errors.Join(os.Chtimes(oldest.Path, past, past), os.Mkdir(filepath.Dir(otherFile), 0o700), os.WriteFile(otherFile, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	newest := mustSave(t, store, "def")
	if fileExists(filepath.Dir(oldest.Path)) || !fileExists(newest.Path) {
		t.Error("the size limit did not remove exactly the oldest file")
	}
	store.RemoveOldFiles(time.Now().Add(maxFileAge + time.Minute))
	if fileExists(newest.Path) || !fileExists(otherFile) || store.FindDirectory(otherFile) != nil {
		t.Error("an expired file remains, or another file was removed or is readable")
	}
}

func TestSaveFileScansOncePerBatchOrInterval(t *testing.T) {
	for name, reachNextScan := range map[string]func(t *testing.T, store *Store){
		"interval": func(*testing.T, *Store) { time.Sleep(scanInterval) },
		"batch": func(t *testing.T, store *Store) {
			for range maxUnscannedFiles - 2 {
				mustSave(t, store, "abc")
			}
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			store := NewStore(t.TempDir())
			expired, past := mustSave(t, store, "abc"), time.Now().Add(-2*maxFileAge)
			if err := os.Chtimes(expired.Path, past, past); err != nil {
				t.Fatal(err)
			}
			if mustSave(t, store, "abc"); !fileExists(expired.Path) {
				t.Errorf("%s: the second download scanned the directory again", name)
			}
			reachNextScan(t, store)
			if mustSave(t, store, "abc"); fileExists(expired.Path) {
				t.Errorf("%s: the expired file remains", name)
			}
		})
	}
}

func TestSelectFileName(t *testing.T) {
	for disposition, expected := range map[string]string{
		"":                                       "raw.pdf",
		`attachment; filename="../../.bashrc"`:   "bashrc.pdf",
		`attachment; filename="..\\..\\a.zip"`:   "a.zip",
		`attachment; filename=".."`:              "file.pdf",
		`attachment; filename="-rf $(x).tar.gz"`: "rf___x_.tar.gz",
		`attachment; filename*=UTF-8''%C3%A4%0A%E2%80%AE.txt`:      "ä__.txt",
		"attachment; filename=" + strings.Repeat("a", 500) + ".gz": strings.Repeat("a", maxStemBytes) + ".gz",
	} {
		if actual := SelectFileName(disposition, "/files/raw", "application/pdf"); actual != expected {
			t.Errorf("%s: got %q, expected %q", disposition, actual, expected)
		}
	}
}
