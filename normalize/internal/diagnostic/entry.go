package diagnostic

// Kind classifies an [Entry].
type Kind string

// The kinds. The constants of the same names in package normalize define them.
const (
	Repaired Kind = "repaired"
	Omitted  Kind = "omitted"
	Ignored  Kind = "ignored"
	Lost     Kind = "lost"
	Invalid  Kind = "invalid"
)

// Entry is the internal form of normalize.Diagnostic.
type Entry struct {
	Kind    Kind
	File    string
	Line    int
	Pointer string
	Message string
}
