package download

import (
	"path/filepath"
	"regexp"
	"testing"
)

func FuzzSelectFileName(f *testing.F) {
	f.Add(`attachment; filename*=UTF-8''..%2Fr%C3%A9sum%C3%A9.tar.gz`, "/files/1")
	f.Add(`attachment; filename="..\\.partial"`, "/")
	f.Add("", "/a/-.-.pdf")
	safeName := regexp.MustCompile(`^[\pL\p{Nd}][\pL\p{Nd}._-]*$`)
	f.Fuzz(func(t *testing.T, disposition, urlPath string) {
		name := SelectFileName(disposition, urlPath, "application/pdf")
		if !safeName.MatchString(name) || !filepath.IsLocal(name) || len(name) > maxStemBytes+maxExtensionBytes {
			t.Fatalf("got %q", name)
		}
	})
}
