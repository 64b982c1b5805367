package engine

const (
	// MaxConcurrentCalls is the maximum number of calls that a Host has received and not answered.
	MaxConcurrentCalls = 8

	maxJSONBytes  = 8 << 20 // of the result, and of the arguments of one call
	maxLogBytes   = 8000
	maxErrorBytes = 2000
	maxCallDepth  = 10_000
)

// A Host runs the calls of a script. [RunScript] receives the outcome of every call before it returns.
type Host interface {
	SendCall(call Call)
	// ReceiveOutcome blocks until any call has finished.
	ReceiveOutcome() Outcome
	WriteLog(line string)
}

// A Call is a script's request to run an operation.
type Call struct {
	ID        int
	Name      string
	Arguments []byte
	// UndefinedNames are the arguments that are or contain undefined, which Arguments omits.
	UndefinedNames []string
	// IsPaginated requests the items of all pages.
	IsPaginated bool
}

// An Outcome is the result of the Call with the same ID.
type Outcome struct {
	ID int
	// Body is valid JSON, or empty for null. The script's strings share its memory, so a Host must not modify it.
	Body []byte
	// Error is the message of the exception that the call throws, or "".
	Error string
	// Status is 0 without a response.
	Status int
}
