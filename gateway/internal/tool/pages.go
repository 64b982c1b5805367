package tool

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/pagination"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
)

// The argument of a read that holds the number of pages to join, and its schema.
const (
	PagesArgument = "_pages"
	PagesSchema   = `{"type":"integer","minimum":1,"maximum":100,"description":"Fetch up to this many pages and join their items"}`
)

const (
	maxPageLimit       = 100
	maxSharedNoteCount = 8
	// maxJoinedBytes is the size of joined items from which no further page is requested.
	maxJoinedBytes = 64 << 20
)

// extractPageLimit keeps the limit of a tool that forwarded the call, unless the operation's arguments have their own.
func (o *Operation) extractPageLimit(call *Call) error {
	for name, value := range call.Arguments.Members() {
		if name != PagesArgument {
			continue
		}
		limit, err := strconv.ParseFloat(string(value), 64)
		if err != nil || limit < 1 || limit > maxPageLimit {
			return fmt.Errorf("%s must be an integer from 1 to %d", PagesArgument, maxPageLimit)
		}
		call.PageLimit = int(limit)
	}
	switch {
	case call.PageLimit > 1 && !o.GetEffect().IsRead():
		return fmt.Errorf("%s applies only to reads, and %s is a write. Nothing was sent", PagesArgument, o.Name)
	case call.PageLimit > 1 && !call.isPage && !call.Request.IsDryRun:
		call.isPage = true
	default:
		call.PageLimit = 0
	}
	return nil
}

// FollowPages returns the middleware that joins the pages of a call with [PagesArgument]. It is outermost, so that each
// page passes through all other middleware. timeout bounds all pages together.
func FollowPages(timeout time.Duration) Middleware {
	// Waiting for the budget of responses while holding a part of it could deadlock.
	budget := membudget.New(2*maxJoinedBytes, 256<<10)
	return func(next Handler) Handler {
		return func(ctx context.Context, call *Call) (*Response, error) {
			start := time.Now()
			first, err := next(ctx, call)
			pageLimit := call.PageLimit
			call.PageLimit = 0 // a forwarded call passes through this middleware twice
			if err != nil || pageLimit == 0 || first.IsError {
				return first, err
			}
			ctx, cancel := context.WithDeadline(ctx, start.Add(timeout+call.ApprovalDuration))
			defer cancel()
			loop := &pageLoop{handler: applyRateLimit(next), call: call, meter: budget.NewMeter(ctx, nil, maxJoinedBytes)}
			return joinPages(ctx, loop, first, pageLimit)
		}
	}
}

// applyRateLimit returns a handler that takes a token of the caller's rate limit for each call.
func applyRateLimit(next Handler) Handler {
	return func(ctx context.Context, call *Call) (*Response, error) {
		if err := caller.WaitForRateLimit(ctx); err != nil {
			return nil, err
		}
		return next(ctx, call)
	}
}

func joinPages(ctx context.Context, loop *pageLoop, first *Response, pageLimit int) (*Response, error) {
	joined := &Response{GetOutputSchema: first.GetOutputSchema}
	source := first.URL
	failed, err := loop.readPages(ctx, first, pageLimit)
	if failed != nil || err != nil {
		loop.meter.Release()
		return failed, err
	}
	notes := append(slices.Clip(loop.call.Notes), loop.joiner.FormatSummary())
	joined.Response = response.NewJoined(source, loop.joiner.EncodeBody(), slices.Concat(notes, loop.notes), loop.meter.Release)
	joined.NextPage = loop.joiner.GetNextPage()
	return joined, nil
}

// CollectItems passes call, which is a new call of a read operation, and a call for each further page to handler, and
// returns the items of all pages as one JSON array. If a page has an error status, it returns that response as failed,
// and the caller releases it. More than pageLimit pages, or fewer items than the API reports, is an error.
func CollectItems(ctx context.Context, handler Handler, call *Call, pageLimit int) (items []byte, failed *Response, err error) {
	if operation, ok := call.Tool.(*Operation); !ok || !operation.GetEffect().IsRead() {
		return nil, nil, NewRejection(fmt.Errorf("%s is not a read operation, so it has no pages. Nothing was sent", call.Request.Name))
	}
	call.isPage = true
	first, err := handler(ctx, call)
	if err != nil || first.IsError {
		return nil, first, err
	}
	loop := &pageLoop{handler: handler, call: call}
	if failed, err := loop.readPages(ctx, first, pageLimit); failed != nil || err != nil {
		return nil, failed, err
	}
	if next := loop.joiner.GetNextPage(); next != nil {
		return nil, nil, fmt.Errorf("%s has more than %d pages or %d MB of items; narrow the request or raise its page size",
			call.Request.Name, pageLimit, maxJoinedBytes>>20)
	}
	if err := loop.joiner.CheckTotal(); err != nil {
		return nil, nil, err
	}
	return loop.joiner.EncodeItems(), nil, nil
}

// A pageLoop requests the pages that follow the response to call.
type pageLoop struct {
	handler Handler
	call    *Call
	meter   *membudget.Meter // nil if the caller bounds memory
	joiner  *pagination.Joiner
	notes   []string // the distinct notes of all pages that are not about a page's position
}

// readPages releases first and every other page, except one with an error status, which it returns.
func (l *pageLoop) readPages(ctx context.Context, first *Response, pageLimit int) (failed *Response, err error) {
	operation := l.call.Tool.(*Operation)
	l.joiner = pagination.NewJoiner(operation.Operation, operation.getInputSchema)
	for page, arguments := first, l.call.Arguments.JSON; ; {
		pageNumber := l.joiner.CountPages() + 1
		if err := l.addPage(arguments, page); err != nil {
			return nil, fmt.Errorf("cannot join page %d of %s: %w. Request single pages instead", pageNumber, operation.Name, err)
		}
		next := l.joiner.GetNextPage()
		if next == nil || l.joiner.CountPages() >= pageLimit || l.joiner.CountBytes() >= maxJoinedBytes {
			return nil, nil
		}
		arguments = next.Arguments
		switch page, err = l.handler(ctx, l.newPageCall(operation, arguments)); {
		case err != nil:
			// The cause is not wrapped, because a RejectionError would claim that nothing was sent.
			return nil, errors.New(l.formatFailure() + " Cause: " + err.Error())
		case next.IsUnconfirmed && (page.Status == http.StatusNotFound || page.Status == http.StatusRequestedRangeNotSatisfiable):
			page.Release()
			l.joiner.EndBeforeNextPage()
			return nil, nil
		case page.IsError:
			page.Notes = append(page.Notes, l.formatFailure())
			return page, nil
		}
	}
}

func (l *pageLoop) addPage(arguments []byte, page *Response) error {
	previousSize := l.joiner.CountBytes()
	err := l.joiner.AddPage(arguments, page.Response)
	for _, note := range page.ListSharedNotes() {
		if !slices.Contains(l.notes, note) && len(l.notes) < maxSharedNoteCount {
			l.notes = append(l.notes, note)
		}
	}
	page.Release()
	if err != nil || l.meter == nil {
		return err
	}
	return l.meter.Add(l.joiner.CountBytes() - previousSize)
}

func (l *pageLoop) newPageCall(operation *Operation, arguments []byte) *Call {
	request := l.call.Request
	request.Name, request.Arguments = operation.Name, rawjson.ParseObject(arguments).WithoutProperties(PagesArgument, JQArgument).EncodeJSON()
	call := NewCall(request, operation)
	call.IsApproved = l.call.IsApproved
	call.isPage = true
	return call
}

func (l *pageLoop) formatFailure() string {
	return fmt.Sprintf("Page %d, with %s, failed, so no items are returned.", l.joiner.CountPages()+1, l.joiner.GetNextPage().ChangedArguments)
}
