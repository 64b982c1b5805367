package coerce

import (
	"iter"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// A Result is a value after repair.
type Result struct {
	// JSON is the input slice itself if nothing changed, and compact JSON otherwise. With an [*Error] it is the input
	// with every possible repair applied, or nil if the input is malformed, exceeds a limit, is not an object where
	// arguments were expected, or has [Error.WidensWrite] set.
	JSON []byte

	// Repairs lists what changed.
	Repairs []Repair

	properties []resultProperty
}

type resultProperty struct {
	name string
	json []byte
}

// Members yields the top-level properties of an object in order, without reparsing. The values are slices of r.JSON.
func (r Result) Members() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, p := range r.properties {
			if !yield(p.name, p.json) {
				return
			}
		}
	}
}

// A Repair is one change to a value.
type Repair struct {
	// Path locates the value, such as lines[2].qty. It is empty for the root value.
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
}

// A Kind identifies a repair rule. The set is small enough for a metric label.
type Kind string

// The kinds of repair.
const (
	KindWrapper     Kind = "wrapper"      // a wrapper around the arguments was removed
	KindDecoded     Kind = "decoded"      // a string was decoded to an object or array
	KindList        Kind = "list"         // a single value, {"item": x} or a comma-separated string became an array
	KindNumber      Kind = "number"       // a string became a number, or 30.0 became 30
	KindBoolean     Kind = "boolean"      // a string, 1 or 0 became a boolean
	KindString      Kind = "string"       // a value became a string
	KindNull        Kind = "null"         // "null", "None" or ["null"] became null
	KindDate        Kind = "date"         // a date or time was reformatted
	KindTimeAdded   Kind = "time_added"   // a date became midnight UTC
	KindTimeRemoved Kind = "time_removed" // a timestamp became its date
	KindOmitted     Kind = "omitted"      // an optional property with a null value was omitted
	KindBlank       Kind = "blank"        // an optional property that was "", [] or {} was omitted
	KindBookkeeping Kind = "bookkeeping"  // a client metadata property was omitted

	KindLocalTimeAdded Kind = "local_time_added" // a date became midnight without a zone
	KindRenamed        Kind = "renamed"          // a property got its declared name
	KindNested         Kind = "nested"           // flattened keys such as rows[0].text became nested values
	KindEmpty          Kind = "empty"            // [] became {}, or {} became []
	KindDefault        Kind = "default"          // an optional property that was its own invalid default was omitted
)

// ChangesMeaning reports whether the model must be told of r: an omitted property, or an added or removed time of day.
func (r Repair) ChangesMeaning() bool {
	return slices.Contains([]Kind{KindOmitted, KindBlank, KindBookkeeping, KindTimeAdded, KindLocalTimeAdded, KindTimeRemoved}, r.Kind)
}

// String describes the repair in one line for a model.
func (r Repair) String() string {
	for _, k := range editKinds {
		if k.kind == r.Kind {
			return formatPathLabel(r.Path) + ": " + k.effect
		}
	}
	return formatPathLabel(r.Path) + ": " + string(r.Kind)
}

// Edit bit i corresponds to editKinds[i].
const (
	editWrapper jsontape.EditSet = 1 << iota
	editDecoded
	editArray
	editNumber
	editBoolean
	editString
	editNull
	editDate
	editTimeAdded
	editTimeRemoved
	editOmitted
	editBlank
	editClientMetadata
	editLocalTimeAdded
	editRenamed
	editNested
	editEmptyContainer
	editDefault

	// editTimeOfDayLost accompanies editTimeRemoved unless the time was midnight. It has no Kind.
	editTimeOfDayLost
	// editVacuous accompanies editDecoded on an optional value that has no scalar but null. It has no Kind.
	editVacuous
)

var editKinds = [...]struct {
	kind   Kind
	effect string
}{
	{KindWrapper, "the wrapper around the arguments was removed"},
	{KindDecoded, "was decoded from a string"},
	{KindList, "was converted to an array"},
	{KindNumber, "was rewritten as a plain number"},
	{KindBoolean, "was converted to a boolean"},
	{KindString, "was converted to a string"},
	{KindNull, "was converted to null"},
	{KindDate, "was rewritten in ISO 8601 form"},
	{KindTimeAdded, "had no time, so midnight UTC was added"},
	{KindTimeRemoved, "accepts only a date, so the time was removed"},
	{KindOmitted, "was omitted, because it is optional and does not accept null"},
	{KindBlank, "was omitted, because it is optional and does not accept an empty value"},
	{KindBookkeeping, "was omitted, because it is not an argument of this tool"},
	{KindLocalTimeAdded, "had no time, so midnight was added, without a zone"},
	{KindRenamed, "was sent under this declared name"},
	{KindNested, "was assembled from flattened keys"},
	{KindEmpty, "was converted to the other kind of empty container"},
	{KindDefault, "was omitted, because it is the default, which the schema does not accept"},
}
