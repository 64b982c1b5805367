package syntax

import (
	"bytes"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v4"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
)

// The YAML library is single-threaded and builds a tree 15 times the size of its input. A large document is therefore
// split into chunks between the entries of block mappings. The chunks are parsed in parallel, and each tree is
// released once it is converted to a tape.
//
// Split points are a heuristic based on indentation, which parsing verifies: a split inside a scalar or a flow
// collection produces a chunk that is truncated or is not a mapping. The document is then parsed without splitting.

const (
	chunkBytes    = 32 << 10
	maxChunkDepth = 4 // down to operations and schema keywords
)

// yamlChunk is consecutive entries of a mapping, or the key line (header) of a nested mapping.
type yamlChunk struct {
	data       []byte
	lineOffset int // the number of lines before the chunk
	depth      int // the number of enclosing mappings, excluding the root
	isHeader   bool

	tape    yamlTape
	isValid bool // it parsed as the block mapping or header that the split assumed
	err     *Error
}

type chunkSplitter struct {
	chunkBytes int // the approximate chunk size
	chunks     []yamlChunk
	line       int
}

func (c *chunkSplitter) addChunk(data []byte, depth int, isHeader bool) {
	if len(data) > 0 {
		c.chunks = append(c.chunks, yamlChunk{data: data, lineOffset: c.line, depth: depth, isHeader: isHeader})
		c.line += bytes.Count(data, []byte("\n"))
	}
}

// splitMapping adds the chunks of a mapping whose entries are at the offsets in starts.
func (c *chunkSplitter) splitMapping(data []byte, starts []int, depth int) {
	from := 0
	for i, start := range starts {
		end := len(data)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		if end-start > c.chunkBytes && depth < maxChunkDepth {
			head, body, _ := bytes.Cut(data[start:end], []byte("\n"))
			if inner := findEntryOffsets(body, countIndent(head)+1); inner != nil && bytes.HasSuffix(bytes.TrimSpace(head), []byte(":")) {
				if from < starts[0] {
					start = from // a chunk must not consist only of comments
				}
				c.addChunk(data[from:start], depth, false)
				c.addChunk(data[start:end-len(body)], depth, true)
				c.splitMapping(body, inner, depth+1)
				from = end
			}
		}
		if end-from > c.chunkBytes {
			c.addChunk(data[from:end], depth, false)
			from = end
		}
	}
	c.addChunk(data[from:], depth, false)
}

func countIndent(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }

// findEntryOffsets returns the offsets of the lines that appear to start entries of a block mapping with at least
// minIndent spaces, or nil if data does not appear to be one.
func findEntryOffsets(data []byte, minIndent int) []int {
	var starts []int
	offset, indent := 0, -1
	for line := range bytes.Lines(data) {
		own := countIndent(line)
		offset += len(line)
		if indent >= 0 && own > indent {
			continue
		}
		content := bytes.TrimSpace(line)
		if len(content) == 0 || content[0] == '#' || minIndent == 0 && indent < 0 && string(content) == "---" {
			continue
		}
		first := line[own]
		isKey := first == '/' || first == '"' || first == '\'' || first != '-' && first != '.' && oas.IsNameCharacter(rune(first))
		if indent < 0 && isKey && own >= minIndent {
			indent = own
		}
		if own != indent || own == 0 && (bytes.HasPrefix(line, []byte("...")) || bytes.HasPrefix(line, []byte("---"))) {
			return nil
		}
		if isKey {
			starts = append(starts, offset-len(line))
		}
	}
	return starts
}

// parseInChunks returns the tape of a document or its first error, or nil for both if the document must be parsed
// without splitting.
func parseInChunks(data []byte, size int) (*yamlTape, *Error) {
	if len(data)/2 < size {
		return nil, nil
	}
	starts := findEntryOffsets(data, 0)
	if starts == nil {
		return nil, nil
	}
	c := chunkSplitter{chunkBytes: size}
	c.splitMapping(data, starts, 0)
	parseChunks(c.chunks)
	for i := range c.chunks {
		p := &c.chunks[i]
		// An error at the end of a chunk may be caused by the split.
		if p.err != nil && (i+1 == len(c.chunks) || p.err.Line <= c.chunks[i+1].lineOffset) {
			return nil, p.err
		} else if !p.isValid {
			return nil, nil
		}
	}
	return joinChunks(c.chunks), nil
}

// parseChunks parses chunks in parallel, at least up to the first invalid one.
func parseChunks(chunks []yamlChunk) {
	var next atomic.Int64
	var failed atomic.Bool
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			for !failed.Load() {
				i := int(next.Add(1)) - 1
				if i >= len(chunks) {
					return
				}
				p := &chunks[i]
				if p.isValid, p.err = p.parseChunk(); !p.isValid {
					failed.Store(true)
				}
			}
		})
	}
	workers.Wait()
}

// parseChunk fills the chunk's tape and reports whether the chunk has the structure that the split assumed.
func (p *yamlChunk) parseChunk() (isValid bool, _ *Error) {
	root, hasMoreDocuments, err := loadYAML(p.data)
	if err != nil && strings.Contains(err.Error(), "Unicode character escape") {
		root, hasMoreDocuments, err = loadYAML(joinSurrogates(p.data))
	}
	if err != nil {
		return false, convertYAMLError(p.data, p.lineOffset, err)
	}
	p.tape = newYAMLTape(measureTree(root))
	p.tape.hasMoreDocuments = hasMoreDocuments
	if err := p.tape.addNode(root, p.depth); err != nil {
		return false, &Error{Line: p.lineOffset + p.tape.line, Err: err}
	}
	if root.Kind != yaml.MappingNode || root.Style != 0 {
		return false, nil
	}
	last := root.Content[len(root.Content)-1]
	return !p.isHeader || last.Kind == yaml.ScalarNode && last.Value == "" && last.Style == 0 && last.Anchor == "", nil
}

// joinChunks concatenates the tapes of chunks.
func joinChunks(chunks []yamlChunk) *yamlTape {
	tokens, data := 1, 0
	for i := range chunks {
		tokens, data = tokens+len(chunks[i].tape.tape), data+len(chunks[i].tape.data)
	}
	joined := new(newYAMLTape(tokens, data))
	joined.line = int(chunks[0].tape.lines[0])
	joined.pushToken(token{})
	open := []int{0}
	closeTo := func(depth int) {
		for ; len(open) > depth; open = open[:len(open)-1] {
			tokenIndex := open[len(open)-1]
			joined.tape[tokenIndex] = newToken(tokenObject, 0, len(joined.tape)-tokenIndex-1)
		}
	}
	for i := range chunks {
		closeTo(chunks[i].depth + 1)
		if joined.appendEntries(&chunks[i].tape, chunks[i].lineOffset); chunks[i].isHeader {
			open = append(open, len(joined.tape)-1) // its empty value becomes the mapping
		}
	}
	closeTo(0)
	return joined
}

// appendEntries appends a mapping's tape without the mapping's own token.
func (b *yamlTape) appendEntries(mapping *yamlTape, linesBefore int) {
	shift := uint32(len(b.tape) - 1)
	for i, t := range mapping.tape[1:] {
		t.offset += uint32(len(b.data))
		b.tape, b.lines = append(b.tape, t), append(b.lines, mapping.lines[i+1]+uint32(linesBefore))
	}
	for _, tokenIndex := range mapping.refs {
		b.refs = append(b.refs, tokenIndex+shift)
	}
	for _, l := range mapping.labels {
		b.labels = append(b.labels, anchorLabel{l.tokenIndex + shift, l.name})
	}
	b.data = append(b.data, mapping.data...)
}
