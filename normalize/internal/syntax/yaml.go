package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxTreeNodes limits the input of one call to the YAML library, whose tree takes about 200 bytes per node.
const maxTreeNodes = 4_000_000

var errTreeTooLarge = errors.New("the file has more than the limit of 4 million values in one YAML chunk; convert it to JSON")

// parseYAML fills the tape from the library's node trees.
func (s *Source) parseYAML(data []byte) error {
	b, err := readYAML(commentOutDirective(data), chunkBytes)
	if err != nil {
		err.File = s.Name
		return err
	}
	s.Data, s.tape, s.lines, s.Refs, s.SizeBytes = unsafeString(b.data), b.tape, b.lines, b.refs, len(data)+b.aliasedBytes
	s.ExpansionBytes, s.HasMoreDocuments = b.expansionBytes, b.hasMoreDocuments
	return nil
}

// readYAML returns the tape of a document, parsed in chunks of about size bytes where possible.
func readYAML(data []byte, size int) (*yamlTape, *Error) {
	if mayExceedNodeCount(data, maxTokens) {
		return nil, &Error{Err: errTooManyTokens}
	}
	b, err := parseInChunks(data, size)
	if b == nil && err == nil {
		unsplit := yamlChunk{data: data}
		_, err = unsplit.parseChunk()
		b = &unsplit.tape
	}
	if err != nil {
		return nil, err
	}
	return b, b.linkAliases()
}

// mayExceedNodeCount reports whether data may have more than limit nodes, by counting indicator characters, including
// those inside scalars.
func mayExceedNodeCount(data []byte, limit int) bool {
	if len(data) <= limit {
		return false
	}
	for indicator, nodes := range map[string]int{":": 2, "? ": 2, "?\n": 2, ",": 1, "- ": 1, "-\n": 1, "-\r": 1, "]": 1, "}": 1} {
		limit -= nodes * bytes.Count(data, []byte(indicator))
	}
	return limit < 0
}

// loadYAML returns the first document that is not empty, and whether other content follows it.
func loadYAML(data []byte) (root *yaml.Node, hasMoreDocuments bool, err error) {
	if mayExceedNodeCount(data, maxTreeNodes) {
		return nil, false, errTreeTooLarge
	}
	loader, err := yaml.NewLoader(bytes.NewReader(data), yaml.WithPlugin(unlinkedAliases{}))
	if err != nil {
		return nil, false, err
	}
	if root, err = loadNextDocument(loader); err != nil {
		return nil, false, err
	}
	_, err = loadNextDocument(loader)
	return root, !errors.Is(err, errEmpty), nil
}

// loadNextDocument skips empty documents, and returns errEmpty at the end of the input.
func loadNextDocument(loader *yaml.Loader) (*yaml.Node, error) {
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			return nil, errEmpty
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Kind != yaml.ScalarNode || root.Value != "" {
			return root, nil
		}
	}
}

// convertYAMLError converts the library's error for data, which starts after linesBefore lines.
func convertYAMLError(data []byte, linesBefore int, err error) *Error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{Err: err}
	}
	if strings.Contains(load.Message, "max depth") {
		return &Error{Line: linesBefore + load.Mark.Line, Err: ErrTooDeep}
	}
	line, cause := load.Mark.Line, load.Message
	if line == 0 {
		line = findLineNumber(data, load.Mark.Index)
	}
	lines := bytes.SplitN(data, []byte("\n"), line+1)
	if index := slices.IndexFunc(lines[:min(line, len(lines))], hasStructuralNoBreakSpace); index >= 0 {
		line, cause = index+1, noBreakSpaceHint // the library reports a later line
	} else if line <= len(lines) && DescribeYAMLSyntaxError(lines[line-1]) != "" {
		cause = DescribeYAMLSyntaxError(lines[line-1])
	} else if load.ContextMsg != "" && load.ContextMark.Line != line {
		cause += fmt.Sprintf(" (%s from line %d)", load.ContextMsg, linesBefore+load.ContextMark.Line)
	}
	return &Error{Line: linesBefore + line, Err: errors.New("invalid YAML: " + cause)}
}

// yamlTape converts YAML nodes to tokens.
type yamlTape struct {
	data         []byte
	tape         []token
	lines        []uint32
	refs         []uint32
	labels       []anchorLabel // in the order of the tape
	aliasedBytes int           // what expanding the aliases would add
	line         int           // of the node being added

	expansionBytes   int64 // aliasedBytes plus the indentation of each node
	hasMoreDocuments bool
}

func newYAMLTape(tokenCount, dataBytes int) yamlTape {
	return yamlTape{data: make([]byte, 0, dataBytes), tape: make([]token, 0, tokenCount), lines: make([]uint32, 0, tokenCount)}
}

// measureTree returns the capacity that the tape of n needs.
func measureTree(n *yaml.Node) (tokenCount, dataBytes int) {
	tokenCount, dataBytes = 1, len(n.Value)
	for _, child := range n.Content {
		childTokenCount, childBytes := measureTree(child)
		tokenCount, dataBytes = tokenCount+childTokenCount, dataBytes+childBytes
	}
	return tokenCount, dataBytes
}

func (b *yamlTape) pushToken(t token) {
	b.tape, b.lines = append(b.tape, t), append(b.lines, uint32(b.line))
}

func (b *yamlTape) pushScalar(kind tokenKind, data string) {
	b.pushToken(newToken(kind, len(b.data), len(data)))
	b.data = append(b.data, data...)
}

func (b *yamlTape) addNode(n *yaml.Node, depth int) error {
	b.beginNode(n)
	switch n.Kind {
	case yaml.AliasNode:
		b.refs = append(b.refs, uint32(len(b.tape)))
		b.pushToken(newToken(tokenAlias, 0, 0))
	case yaml.ScalarNode:
		b.pushScalar(classifyScalar(n), n.Value)
	default:
		return b.addContainer(n, depth+1)
	}
	return nil
}

// beginNode records the line, and the anchor or alias name, of the node whose token is next.
func (b *yamlTape) beginNode(n *yaml.Node) {
	b.line = n.Line
	if n.Kind == yaml.AliasNode {
		b.labels = append(b.labels, anchorLabel{uint32(len(b.tape)), n.Value})
	} else if n.Anchor != "" {
		b.labels = append(b.labels, anchorLabel{uint32(len(b.tape)), n.Anchor})
	}
}

func (b *yamlTape) addContainer(n *yaml.Node, depth int) (err error) {
	if depth > MaxDepth {
		return ErrTooDeep
	}
	tokenIndex, kind := len(b.tape), tokenArray
	if n.Kind == yaml.MappingNode {
		kind = tokenObject
	}
	b.pushToken(token{})
	for i, child := range n.Content {
		start := len(b.tape)
		if kind == tokenObject && i%2 == 0 {
			err = b.addKey(child)
		} else if err = b.addNode(child, depth); kind == tokenObject && err == nil {
			b.lines[start] = b.lines[start-1] // a property has the line of its key
		}
		if err != nil {
			return err
		}
	}
	b.tape[tokenIndex] = newToken(kind, 0, len(b.tape)-tokenIndex-1)
	return nil
}

var errContainerKey = errors.New("a YAML key is a sequence or a mapping; quote a string that starts with { or [")

// addKey adds a key as its source literal, so 200 and true are strings.
func (b *yamlTape) addKey(n *yaml.Node) error {
	b.beginNode(n)
	switch {
	case n.Kind == yaml.AliasNode:
		b.pushToken(newToken(tokenAlias, 0, 0))
	case n.Kind != yaml.ScalarNode:
		return errContainerKey
	case n.Column <= 2 && n.Style == 0 && strings.HasPrefix(n.Value, noBreakSpace):
		// Text copied from a web page has U+00A0 in its indentation, which would move the key to the top level.
		return errors.New("invalid YAML: " + noBreakSpaceHint)
	case n.Value == "<<" && n.Style == 0:
		b.pushScalar(tokenMerge, n.Value)
	default:
		b.pushScalar(tokenString, n.Value)
	}
	if isRefKey(n.Value) || n.Kind == yaml.AliasNode { // an alias may resolve to $ref
		b.refs = append(b.refs, uint32(len(b.tape)))
	}
	return nil
}

func classifyScalar(n *yaml.Node) tokenKind {
	if n.Style != 0 {
		typed := n.Tag == "!!int" || n.Tag == "!!float" || n.Tag == "!!bool" || n.Tag == "!!null"
		if n.Style&yaml.TaggedStyle == 0 || !typed {
			return tokenString
		}
	}
	switch kind, data := parsePlainScalar(n.Value); {
	case kind == String:
		return tokenString
	case kind == Null:
		return tokenNull
	case data != n.Value:
		return tokenYAMLLiteral
	case kind == Bool:
		return tokenBool
	default:
		return tokenNumber
	}
}
