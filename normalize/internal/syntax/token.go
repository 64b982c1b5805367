package syntax

type tokenKind uint8

const (
	tokenNull tokenKind = iota
	tokenBool
	tokenNumber
	tokenString      // decoded
	tokenQuoted      // a JSON string, with its quotes and escapes
	tokenYAMLLiteral // a YAML number or boolean that is not a valid JSON literal
	tokenMerge       // YAML's << key
	tokenAlias       // offset is the token index of the anchor
	tokenArray
	tokenObject
)

// token is the offset and length of a scalar in Source.Data, or the number of tokens inside a container.
type token struct {
	offset uint32
	packed uint32 // size<<4 | kind; MaxBytes keeps sizes within 28 bits
}

func newToken(kind tokenKind, offset, size int) token {
	return token{uint32(offset), uint32(size)<<4 | uint32(kind)}
}

func (t token) getKind() tokenKind { return tokenKind(t.packed & 15) }

func (t token) getSize() uint32 { return t.packed >> 4 }
