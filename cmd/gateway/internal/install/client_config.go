package install

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unicode/utf8"
)

// table is a decoded JSON object or TOML table. Clients allow values of any type in them.
type table = map[string]any

// entryField is one key of an entry. A nil value removes the key.
type entryField struct {
	key   string
	value any
}

// A configFormat edits the text of a config file and preserves all unrelated bytes. Only text that decodeTable accepts
// is passed to the other methods.
type configFormat interface {
	decodeTable(text []byte) (table, error)
	// updateEntry sets fields in the entry at serversKey.name, and creates missing parents.
	updateEntry(text []byte, serversKey, name string, fields []entryField) ([]byte, error)
	removeEntry(text []byte, serversKey, name string) ([]byte, error)
}

// clientConfig is a client's parsed config file.
type clientConfig struct {
	*configFile
	client  Client
	root    table // without the servers
	servers table
}

func (t Target) openConfig() (*clientConfig, error) {
	file, err := t.readFile()
	if err != nil {
		return nil, err
	}
	c := &clientConfig{configFile: file, client: t.client}
	if c.root, c.servers, err = t.client.decodeConfig(file.getText()); err != nil {
		if !utf8.Valid(file.content) {
			err = errors.New("the encoding is not UTF-8")
		}
		return nil, fmt.Errorf("%s was not modified, because it does not parse: %w", t.path, err)
	}
	return c, nil
}

// decodeConfig splits a config into its servers and everything else.
func (c Client) decodeConfig(text []byte) (root, servers table, err error) {
	if root, err = c.format.decodeTable(text); err != nil {
		return nil, nil, err
	}
	servers, ok := root[c.serversKey].(table)
	if !ok && root[c.serversKey] != nil {
		return nil, nil, fmt.Errorf("%s must be a map of names to servers", c.serversKey)
	}
	if servers == nil {
		servers = table{}
	}
	delete(root, c.serversKey)
	return root, servers, nil
}

// encodeWithFields returns the file's text with the fields of one entry set. Unchanged fields keep their formatting and
// comments.
func (c *clientConfig) encodeWithFields(name string, fields []entryField) ([]byte, error) {
	old, _ := c.servers[name].(table)
	fields = slices.DeleteFunc(slices.Clone(fields), func(f entryField) bool { return reflect.DeepEqual(old[f.key], f.value) })
	if len(fields) == 0 {
		return c.getText(), nil
	}
	text, err := c.client.format.updateEntry(c.getText(), c.client.serversKey, name, fields)
	if err != nil {
		return nil, err
	}
	expected := maps.Clone(c.servers)
	expected[name] = mergeFields(old, fields)
	return text, c.verifyEdit(text, expected)
}

// encodeWithoutEntry returns the file's text with one entry removed.
func (c *clientConfig) encodeWithoutEntry(name string) ([]byte, error) {
	text, err := c.client.format.removeEntry(c.getText(), c.client.serversKey, name)
	if err != nil {
		return nil, err
	}
	expected := maps.Clone(c.servers)
	delete(expected, name)
	// Installation also added line breaks, and perhaps serversKey. Only the backup records the earlier layout.
	if earlier := c.readBackupText(); earlier != nil && c.verifyEdit(earlier, expected) == nil && bytes.Equal(c.addAndRemove(earlier, name), text) {
		return earlier, nil
	}
	return text, c.verifyEdit(text, expected)
}

// addAndRemove returns text after adding and removing an entry, or nil on error.
func (c *clientConfig) addAndRemove(text []byte, name string) []byte {
	text, err := c.client.format.updateEntry(text, c.client.serversKey, name, []entryField{{"command", ""}})
	if err != nil {
		return nil
	}
	text, _ = c.client.format.removeEntry(text, c.client.serversKey, name)
	return text
}

// verifyEdit checks that text contains exactly the expected servers, and that all other keys are unchanged.
func (c *clientConfig) verifyEdit(text []byte, expected table) error {
	root, servers, err := c.client.decodeConfig(text)
	if err != nil || !reflect.DeepEqual(root, c.root) || !reflect.DeepEqual(servers, expected) {
		return fmt.Errorf("%s was not modified, because its %s are written in a way that cannot be edited safely: "+
			"edit it by hand (install --print shows an entry)", c.path, c.client.serversKey)
	}
	return nil
}

func mergeFields(entry table, fields []entryField) table {
	merged := table{}
	maps.Copy(merged, entry)
	for _, f := range fields {
		if merged[f.key] = f.value; f.value == nil {
			delete(merged, f.key)
		}
	}
	return merged
}

// detectNewline returns the line ending that text uses.
func detectNewline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// findLineStart returns the offset of the line that contains offset.
func findLineStart(text []byte, offset int) int {
	return bytes.LastIndexByte(text[:offset], '\n') + 1
}
