package bundle

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
)

// Binary is a build of this program for one platform.
type Binary struct {
	OS, Arch string // as in runtime.GOOS and runtime.GOARCH
	content  []byte
}

// ReadBinaries reads builds of this program, and detects each one's platform from its build information.
func ReadBinaries(paths []string) ([]Binary, error) {
	var binaries []Binary
	for _, path := range paths {
		binary, err := readBinary(path)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(binaries, func(other Binary) bool { return other.OS == binary.OS }) {
			return nil, fmt.Errorf("two binaries are for %s; a client selects by operating system only, so make one bundle for each architecture", binary.OS)
		}
		binaries = append(binaries, binary)
	}
	return binaries, nil
}

func readBinary(path string) (Binary, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Binary{}, err
	}
	info, err := buildinfo.Read(bytes.NewReader(content))
	if own, _ := debug.ReadBuildInfo(); err != nil || own != nil && info.Path != own.Path {
		return Binary{}, fmt.Errorf("%s is not a gateway binary; if it is a release archive, unpack it first", path)
	}
	binary := Binary{content: content}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "GOOS":
			binary.OS = setting.Value
		case "GOARCH":
			binary.Arch = setting.Value
		}
	}
	if binary.getPlatform() == "" {
		return Binary{}, fmt.Errorf("%s is built for %q, but bundles run only on macOS, Windows and Linux", path, binary.OS)
	}
	return binary, nil
}

// getPlatform returns the manifest's name for the operating system, or "" if it is unsupported.
func (b Binary) getPlatform() string {
	return map[string]string{"darwin": "darwin", "linux": "linux", "windows": "win32"}[b.OS]
}

// getArchivePath returns the binary's path inside a bundle.
func (b Binary) getArchivePath() string {
	if b.OS == "windows" {
		return "server/windows/gateway.exe"
	}
	return "server/" + b.OS + "/gateway"
}
