package audit

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

const fileMode = 0o600

// Log appends records to a file. It is safe for concurrent use, and holds no open file: each record goes to the file that has
// the path at that time, in one append, so rotation needs no signal and processes need no lock.
type Log struct {
	path       string
	getSecrets func() credential.Secrets
	logger     *slog.Logger

	mutex sync.Mutex
	// mayEndMidLine is set at the start and after a failed append.
	mayEndMidLine bool
}

// Open creates the file if necessary, and makes it private if every user has access. getSecrets returns the values to mask.
func Open(path string, getSecrets func() credential.Secrets, logger *slog.Logger) (*Log, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		err = createPrivateFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the audit log: %w", err)
	}
	return &Log{path: path, getSecrets: getSecrets, logger: logger, mayEndMidLine: true}, nil
}

func openForAppend(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, fileMode)
}

func createPrivateFile(path string) error {
	file, err := openForAppend(path)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err = errors.Join(err, file.Close()); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o007 != 0 {
		return os.Chmod(path, fileMode)
	}
	return err
}

// appendRecord writes one line, and with isDurable waits until it is on disk. It also reports a failure to the logger.
func (l *Log) appendRecord(record *Record, isDurable bool) error {
	line, err := json.Marshal(record, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err == nil {
		err = l.appendLine(append(line, '\n'), isDurable)
	}
	if err != nil {
		l.logger.Error("the audit log cannot be written", "error", err)
	}
	return err
}

func (l *Log) appendLine(line []byte, isDurable bool) error {
	file, err := openForAppend(l.path)
	if err != nil {
		return err
	}
	if err = l.writeLine(file, line); err == nil && isDurable {
		if info, statErr := file.Stat(); statErr != nil || info.Mode().IsRegular() { // a pipe or terminal cannot be synced
			err = file.Sync()
		}
	}
	return errors.Join(err, file.Close())
}

func (l *Log) writeLine(file *os.File, line []byte) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.mayEndMidLine && endsMidLine(l.path) {
		line = append([]byte{'\n'}, line...)
	}
	_, err := file.Write(line)
	l.mayEndMidLine = err != nil
	return err
}

// endsMidLine reports whether the file ends in a partial record, as a full disk leaves it.
func endsMidLine(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}
