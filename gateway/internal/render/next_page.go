package render

const (
	// maxRepeatedArgumentBytes is the size of arguments above which the note shows only those that change.
	maxRepeatedArgumentBytes = 1000
	// maxChangedArgumentBytes is the size of changed arguments above which the note is omitted.
	maxChangedArgumentBytes = 8000
)

// addNextPageNote shows the arguments of the call that fetches the next page.
func (r *renderer) addNextPageNote() {
	next := r.call.NextPage
	if next == nil || len(next.ChangedArguments) > maxChangedArgumentBytes {
		return
	}
	if r.isTruncated && r.jqPlaceholder == "" {
		r.addNote("The next page starts after this whole page, not at the truncation point; a smaller page size avoids the gap.")
	}
	if next.IsUnconfirmed {
		r.addNote("The API does not say whether more items exist.")
	}
	if len(r.call.Arguments) > maxRepeatedArgumentBytes {
		r.addNote("For the next page, keep the other arguments and set %s", next.ChangedArguments)
	} else {
		r.addNote("For the next page, call %s with %s", r.call.Operation.Name, next.Arguments)
	}
}
