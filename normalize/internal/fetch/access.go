package fetch

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
)

// AccessPolicy lists the directories and origins that references may read. A spec is untrusted input: without this
// check it could expose any file to a model, or send a request to any host.
type AccessPolicy struct {
	directories []string // with symbolic links resolved
	origins     []string
}

// NewAccessPolicy allows the git repository, directory or origin of specURL, which may be nil, and allowedLocations.
func NewAccessPolicy(specURL *url.URL, allowedLocations []string) (*AccessPolicy, error) {
	a := &AccessPolicy{}
	switch {
	case specURL == nil:
	case IsFile(specURL):
		directory := ResolveSymlinks(filepath.Dir(ToFilePath(specURL)))
		a.directories = append(a.directories, findRepositoryRoot(directory))
	default:
		a.origins = append(a.origins, SerializeOrigin(specURL))
	}
	for _, location := range allowedLocations {
		u, err := ParseLocation(location)
		if err == nil && IsFile(u) {
			_, err = os.Stat(ToFilePath(u))
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("--allow-ref must be a directory or an origin such as https://example.com: %s", err.Error())
		case IsFile(u):
			a.directories = append(a.directories, ResolveSymlinks(ToFilePath(u)))
		default:
			a.origins = append(a.origins, SerializeOrigin(u))
		}
	}
	return a, nil
}

// findRepositoryRoot returns the git work tree that contains directory, or else directory.
func findRepositoryRoot(directory string) string {
	for dir := directory; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return directory
		}
	}
}

// ResolveSymlinks resolves the symbolic links in the longest existing prefix of path.
func ResolveSymlinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(ResolveSymlinks(parent), filepath.Base(path))
	}
	return path
}

// checkURL returns an error unless u may be read.
func (a *AccessPolicy) checkURL(u *url.URL) error {
	switch {
	case u.Scheme == "http" || u.Scheme == "https":
		if !slices.Contains(a.origins, SerializeOrigin(u)) {
			return fmt.Errorf("the target is on another origin; pass --allow-ref %s to fetch it", SerializeOrigin(u))
		}
		return nil
	case !IsFile(u) || u.Host != "":
		return errors.New("the target is not a local file or an HTTP URL")
	}
	path := ResolveSymlinks(ToFilePath(u))
	if !slices.ContainsFunc(a.directories, func(directory string) bool {
		relative, err := filepath.Rel(directory, path)
		return err == nil && filepath.IsLocal(relative)
	}) {
		return fmt.Errorf("the target is outside the spec's directory; pass --allow-ref %s to read it", filepath.Dir(path))
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("the target is not a regular file") // reading a pipe could block forever
	}
	return nil
}
