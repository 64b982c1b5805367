package pagination

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// A Joiner joins the items of consecutive pages of one operation, and decides which page follows.
type Joiner struct {
	operation      *openapi.Operation
	getInputSchema func() []byte
	history        pageHistory
	next           *NextPage

	// prefix and suffix are the parts of the first page's body around its items. chunks has each page's items.
	prefix, suffix []byte
	chunks         [][]byte

	seed maphash.Seed
	// Hashes of what earlier pages had: the arguments, the item array, and each item with an ID.
	seenArguments, seenPages, seenItems map[uint64]struct{}

	pageCount, itemCount, duplicateCount, byteCount int
	// total is the item count that the last page reported, or 0 if it is unknown or earlier pages were skipped.
	total       int64
	isFromStart bool
	isPageFull  bool // the last page had as many items as requested, or the requested size is unknown
}

// NewJoiner returns an empty Joiner. getInputSchema is as in [FindNextPage].
func NewJoiner(operation *openapi.Operation, getInputSchema func() []byte) *Joiner {
	return &Joiner{
		operation: operation, getInputSchema: getInputSchema, history: pageHistory{isJoining: true}, seed: maphash.MakeSeed(),
		seenArguments: map[uint64]struct{}{}, seenPages: map[uint64]struct{}{}, seenItems: map[uint64]struct{}{},
	}
}

// GetNextPage returns nil after the last page.
func (j *Joiner) GetNextPage() *NextPage { return j.next }

// CountPages returns the number of joined pages.
func (j *Joiner) CountPages() int { return j.pageCount }

// CountBytes returns the size of the joined items.
func (j *Joiner) CountBytes() int { return j.byteCount }

// AddPage copies the items of page, the successful response to arguments. After an error the items are incomplete.
func (j *Joiner) AddPage(arguments []byte, page *response.Response) error {
	f := &pageFinder{operation: j.operation, arguments: arguments, response: page, getInputSchema: j.getInputSchema, history: j.history}
	requested, next := j.next, f.findContinuation()
	items, err := j.validatePage(f, next)
	if err != nil {
		return err
	}
	isRepeated := items.Count > 0 && !addHash(j.seenPages, maphash.Bytes(j.seed, items.Array))
	switch {
	case !isRepeated:
		if requested != nil && requested.mayRepeat { // page 1 is the second page
			j.history.isZeroBased, f.history.isZeroBased = true, true
			next = f.findContinuation()
		}
		j.appendItems(f, items)
	case requested.mayRepeat:
	case requested.IsUnconfirmed && !j.isPageFull: // the API has no pages, or returns the last one for any later position
		j.next = nil
		return nil
	default:
		return fmt.Errorf("it repeats an earlier page, so the API ignores %s", requested.ChangedArguments)
	}
	return j.advanceToNextPage(f, next, items)
}

func (j *Joiner) validatePage(f *pageFinder, next continuation) (Items, error) {
	items, isFound := f.getItems()
	body := f.getBody()
	switch {
	case f.response.Truncated:
		return items, errors.New("it is a stream that did not end")
	case len(body.data) > 0 && !gjson.ValidBytes(body.data): // text or NDJSON can start like an array
		return items, errors.New("its body is not one JSON value")
	case items.Count == 0 && body.hasError():
		return items, errors.New("its body reports an error")
	case isFound, len(body.data) == 0, body.isJSON && !body.hasItems() && (j.pageCount > 0 || next.changes != nil || f.hasPositionArgument()):
		return items, nil // some APIs omit an empty array
	}
	return items, errors.New("its body is not JSON with one identifiable array of items")
}

func (f *pageFinder) hasPositionArgument() bool {
	return slices.ContainsFunc(f.listArguments(), func(a openapi.Argument) bool { return isPositionArgument(a.WireName) })
}

func (j *Joiner) advanceToNextPage(f *pageFinder, next continuation, items Items) error {
	j.next, j.history.isZeroBased = f.buildNextPage(next), j.history.isZeroBased || next.isZeroBased
	j.history.hasStatedNextPage = j.history.hasStatedNextPage || !next.isComputed
	switch {
	case j.next != nil && !addHash(j.seenArguments, maphash.Bytes(j.seed, j.next.ChangedArguments)):
		return fmt.Errorf("it refers back to an earlier page, %s", j.next.ChangedArguments)
	case j.next == nil && items.Count > 0 && (next.isUnreachable || f.hasMoreFlag()):
		return errors.New("it indicates more items, but gives no new value for an argument of the operation")
	}
	return nil
}

func (j *Joiner) appendItems(f *pageFinder, items Items) {
	if j.pageCount++; j.pageCount == 1 {
		j.isFromStart = f.isFirstPage()
	}
	if total, ok := f.findTotal(int64(items.Count)); ok && j.isFromStart {
		j.total = total
	}
	size, isSizeKnown := f.findPageSize()
	j.isPageFull, j.history.pageSize = !isSizeKnown || size == int64(items.Count), max(j.history.pageSize, items.Count)
	if body := f.response.Body.Data; items.Array != nil && (j.prefix == nil || j.itemCount == 0 && items.Count > 0) {
		j.prefix, j.suffix = bytes.Clone(body[:items.offset+1]), bytes.Clone(body[items.offset+len(items.Array)-1:])
	} else if j.prefix == nil {
		j.prefix = bytes.Clone(body)
	}
	if items.Count > 0 {
		j.history.itemPath, j.history.hasItemPath = items.Path, true
		chunk := j.copyNewItems(items.Array)
		j.chunks, j.byteCount = append(j.chunks, chunk), j.byteCount+len(chunk)
	}
}

// copyNewItems omits an item that has an ID and equals one of an earlier page. Pages overlap if a cursor is inclusive,
// or if an item is inserted between two requests.
func (j *Joiner) copyNewItems(array []byte) []byte {
	chunk := make([]byte, 0, len(array))
	var hashes []uint64
	gjson.ParseBytes(array).ForEach(func(_, item gjson.Result) bool {
		if item.IsObject() && item.Get("id").Exists() {
			hash := maphash.String(j.seed, item.Raw)
			if _, isDuplicate := j.seenItems[hash]; isDuplicate {
				j.duplicateCount++
				return true
			}
			hashes = append(hashes, hash)
		}
		if j.itemCount++; j.itemCount > 1 {
			chunk = append(chunk, ',')
		}
		chunk = append(chunk, item.Raw...)
		return true
	})
	for _, hash := range hashes {
		j.seenItems[hash] = struct{}{}
	}
	return chunk
}

func addHash(set map[uint64]struct{}, hash uint64) (isNew bool) {
	size := len(set)
	set[hash] = struct{}{}
	return len(set) > size
}

// EndBeforeNextPage records that the page from [Joiner.GetNextPage] does not exist.
func (j *Joiner) EndBeforeNextPage() { j.next = nil }

// EncodeItems returns the JSON array of all items.
func (j *Joiner) EncodeItems() []byte { return j.encodeBetween([]byte("["), []byte("]")) }

// EncodeBody returns the first page's body with the items of all pages.
func (j *Joiner) EncodeBody() []byte {
	if len(j.prefix) == 0 {
		return j.EncodeItems()
	}
	return j.encodeBetween(j.prefix, j.suffix)
}

func (j *Joiner) encodeBetween(prefix, suffix []byte) []byte {
	return slices.Concat(slices.Concat([][]byte{prefix}, j.chunks, [][]byte{suffix})...)
}

// CheckTotal returns an error if the pages ended with fewer items than the API reported.
func (j *Joiner) CheckTotal() error {
	if j.next == nil && int64(j.itemCount) < j.total {
		return fmt.Errorf("the API reports %d items, but its pages ended after %d", j.total, j.itemCount)
	}
	return nil
}

// FormatSummary returns the note with the page and item counts.
func (j *Joiner) FormatSummary() string {
	summary := fmt.Sprintf("Joined %s with %s", formatCount(j.pageCount, "page"), formatCount(j.itemCount, "item"))
	if j.history.itemPath != "" && j.pageCount > 1 {
		summary += " in " + j.history.itemPath + " (other fields are the first page's)"
	}
	if j.duplicateCount > 0 {
		summary += ", without " + formatCount(j.duplicateCount, "duplicate")
	}
	state := "the API indicates no more"
	switch err := j.CheckTotal(); {
	case err != nil:
		state = "the result is incomplete: " + err.Error()
	case j.next != nil && j.next.IsUnconfirmed:
		state = "more may remain"
	case j.next != nil:
		state = "more remain, so the result is partial"
	}
	return summary + "; " + state + "."
}

func formatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
