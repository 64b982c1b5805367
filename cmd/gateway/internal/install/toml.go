package install

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlFormat edits TOML one statement at a time, since no encoder preserves comments.
type tomlFormat struct{}

// tomlStatement is a table header, a key-value pair or a comment, as complete source lines.
type tomlStatement struct {
	path     []string // from the document's root; nil for a comment
	isHeader bool
	text     string
	comment  string // at the end of its last line
	blank    string // the empty lines that follow
}

func (s tomlStatement) hasPathPrefix(path ...string) bool {
	return len(s.path) >= len(path) && slices.Equal(s.path[:len(path)], path)
}

func (tomlFormat) decodeTable(text []byte) (table, error) {
	decoded := table{}
	err := toml.Unmarshal(text, &decoded)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := located.Position()
		err = fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return decoded, err
}

func (f tomlFormat) updateEntry(text []byte, serversKey, name string, fields []entryField) ([]byte, error) {
	statements, newline := splitTOML(text), detectNewline(text)
	isHeader := func(s tomlStatement) bool { return s.isHeader && slices.Equal(s.path, []string{serversKey, name}) }
	if !slices.ContainsFunc(statements, isHeader) {
		return f.rewriteEntry(text, serversKey, name, fields)
	}
	for _, f := range fields {
		statements = dropStatements(statements, newline, serversKey, name, f.key)
	}
	lines, err := encodeTOML(fields, newline)
	header := &statements[slices.IndexFunc(statements, isHeader)]
	header.text = terminateLine(header.text, newline) + lines
	return joinTOML(statements), err
}

// rewriteEntry appends an entry as a table, replacing one that was written inline or with dotted keys.
func (f tomlFormat) rewriteEntry(text []byte, serversKey, name string, fields []entryField) ([]byte, error) {
	root, err := f.decodeTable(text)
	if err != nil {
		return nil, err
	}
	servers, _ := root[serversKey].(table)
	old, _ := servers[name].(table)
	for _, key := range slices.Sorted(maps.Keys(old)) {
		if !slices.ContainsFunc(fields, func(f entryField) bool { return f.key == key }) {
			fields = append(fields, entryField{key, old[key]})
		}
	}
	newline := detectNewline(text)
	rest := string(joinTOML(dropStatements(splitTOML(text), newline, serversKey, name)))
	if rest = terminateLine(rest, newline); rest != "" && !strings.HasSuffix(rest, newline+newline) {
		rest += newline
	}
	lines, err := encodeTOML(fields, newline)
	return []byte(rest + "[" + serversKey + "." + name + "]" + newline + lines), err // a valid name needs no quotes
}

func (tomlFormat) removeEntry(text []byte, serversKey, name string) ([]byte, error) {
	return joinTOML(dropStatements(splitTOML(text), detectNewline(text), serversKey, name)), nil
}

// splitTOML splits valid TOML into statements. The first represents the leading empty lines.
func splitTOML(text []byte) []tomlStatement {
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(text)
	statements, start := []tomlStatement{{}}, 0
	finish := func(end int) {
		last, lines := &statements[len(statements)-1], string(text[start:end])
		content := len(strings.TrimRight(lines, " \t\r\n"))
		if rest, _, found := strings.Cut(lines[content:], "\n"); found && content > 0 {
			content += len(rest) + 1
		}
		last.text, last.blank, start = lines[:content], lines[content:], end
	}
	var current []string
	for parser.NextExpression() {
		next, offset := readStatement(parser.Expression(), current)
		if next.isHeader {
			current = next.path
		}
		finish(findLineStart(text, offset))
		statements = append(statements, next)
	}
	finish(len(text))
	return statements
}

// readStatement describes an expression of the current table, and returns an offset in its first line.
func readStatement(node *unstable.Node, current []string) (s tomlStatement, offset int) {
	if node.Kind == unstable.Comment {
		return s, int(node.Raw.Offset)
	}
	if s.isHeader = node.Kind != unstable.KeyValue; !s.isHeader {
		s.path = slices.Clone(current)
	}
	for keys := node.Key(); keys.Next(); {
		s.path, offset = append(s.path, string(keys.Node().Data)), int(keys.Node().Raw.Offset)
	}
	if comment := node.Next(); comment.Valid() {
		s.comment = strings.TrimRight(string(comment.Data), "\r")
	}
	return s, offset
}

// dropStatements removes the statements at or under path, and keeps their comments.
func dropStatements(statements []tomlStatement, newline string, path ...string) []tomlStatement {
	var kept []tomlStatement
	for _, s := range statements {
		switch {
		case !s.hasPathPrefix(path...):
			kept = append(kept, s)
		case s.comment != "":
			kept = append(kept, tomlStatement{text: s.comment + newline, blank: s.blank})
		case s.isHeader || s.blank != "":
			kept[len(kept)-1].blank = s.blank
		}
	}
	return kept
}

func joinTOML(statements []tomlStatement) []byte {
	var text []byte
	for _, s := range statements {
		text = append(append(text, s.text...), s.blank...)
	}
	return text
}

// encodeTOML writes each field as one line.
func encodeTOML(fields []entryField, newline string) (string, error) {
	var text bytes.Buffer
	for _, f := range fields {
		if f.value == nil {
			continue
		}
		if err := toml.NewEncoder(&text).SetTablesInline(true).Encode(table{f.key: f.value}); err != nil {
			return "", err
		}
	}
	return strings.ReplaceAll(text.String(), "\n", newline), nil
}

func terminateLine(text, newline string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + newline
}
