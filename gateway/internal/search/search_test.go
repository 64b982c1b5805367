package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const libraryPaths = `
  /v0/books:
    get: {operationId: listBooksOld, summary: List books, deprecated: true}
  /branches/{branch}/shelves/{shelf}/books:
    get: {operationId: listShelfBooks, summary: List books}
  /books:
    get: {operationId: listBooks, summary: List books}
    post: {operationId: createBook, summary: Create a book}
  /books/{id}:
    get: {operationId: getBook, summary: Get a book}
    patch: {operationId: updateBook, summary: Update a book}
    delete: {operationId: deleteBook, summary: Delete a book}
  /books/{id}/reservations:
    get: {operationId: listReservations}
    post: {operationId: addReservation}
  /loans/{id}/renew:
    post: {description: "<p>Extends a loan. Overdue fines stay.</p>"}
  /loans/{id}/shutdown:
    post: {operationId: a3, summary: Shut Down Loan}
  /sessions:
    post: {operationId: a4, summary: Sign in}
    delete: {operationId: a5, summary: Signs out a reader}
  /logs:
    post: {operationId: a6, summary: Add a log for a reader}
  /subscriptions:
    post: {operationId: a7}
  /rpc/fines:
    post: {operationId: a8, summary: Waives a fine}
  /rpc/fines2:
    post: {operationId: a9, summary: Fetches a fine}
  /exports:
    post: {operationId: b1, summary: Create an export}
    get: {operationId: b2, summary: List exports}
  /readinglists:
    get: {operationId: a1}
  /authors:
    get: {operationId: a2, summary: 获取作者列表}
`

func loadOperations(t testing.TB, paths string) []*openapi.Operation {
	t.Helper()
	return loadOperationsWithOptions(t, paths, nil)
}

func loadOperationsWithOptions(t testing.TB, paths string, opts *openapi.Options) []*openapi.Operation {
	t.Helper()
	doc, err := normalize.Parse(t.Context(), []byte("openapi: 3.1.0\ninfo: {title: t, version: '1'}\npaths:"+paths), nil)
	if err != nil {
		t.Fatal(err)
	}
	api, err := openapi.New(doc, opts)
	if err != nil {
		t.Fatal(err)
	}
	return api.Operations
}

func formatRoutes(hits []*openapi.Operation) []string {
	var words []string
	for _, op := range hits {
		words = append(words, op.Method+" "+op.Path)
	}
	return words
}

func TestFirstHit(t *testing.T) {
	index := New(loadOperations(t, libraryPaths))
	for query, expected := range map[string]string{
		"books":                        "GET /books",
		"show one book":                "GET /books/{id}",
		"make a new book":              "POST /books",
		"how do I change a book?":      "PATCH /books/{id}",
		"rename a book":                "PATCH /books/{id}",
		"get a list of books":          "GET /books",
		"get information about a book": "GET /books/{id}",
		`create a book with the title "export logs of reservations"`: "POST /books",
		"get rid of a book":         "DELETE /books/{id}",
		"book delete":               "DELETE /books/{id}",
		"reserve a book":            "POST /books/{id}/reservations",
		"who has reserved the book": "GET /books/{id}/reservations",
		"books on a shelf":          "GET /branches/{branch}/shelves/{shelf}/books",
		"overdue":                   "POST /loans/{id}/renew",
		"power off a loan":          "POST /loans/{id}/shutdown",
		"log in":                    "POST /sessions",
		"log a reader out":          "DELETE /sessions",
		"export the catalogue":      "POST /exports",
		"subscribe":                 "POST /subscriptions",
		"show a fine":               "POST /rpc/fines2",
		"reading lists":             "GET /readinglists",
		"作者":                        "GET /authors",
		"listBooksOld":              "GET /v0/books",
		" `LISTBOOKSOLD` ":          "GET /v0/books",
		"get /v0/books":             "GET /v0/books",
		"/v0/books":                 "GET /v0/books",
	} {
		if actual := formatRoutes(index.FindOperations(query, 1, nil)); !slices.Equal(actual, []string{expected}) {
			t.Errorf("%q: got %q, expected %s", query, actual, expected)
		}
	}
}

func TestPartialUpdatePrefersPatch(t *testing.T) {
	index := New(loadOperations(t, "\n  /books/{id}: {put: {summary: Update a book}, patch: {summary: Update a book}}"))
	for query, expected := range map[string]string{"update a book": "PUT", "partially update a book": "PATCH"} {
		if actual := index.FindOperations(query, 1, nil)[0].Method; actual != expected {
			t.Errorf("%q: got %s, expected %s", query, actual, expected)
		}
	}
}

func TestEachClauseOfALongQueryGetsAHit(t *testing.T) {
	query := "I need to delete a book" + strings.Repeat(" that nobody borrowed last year,", 8) +
		" then list the exports while fetching the reservations. Finally, I'd like to create a subscription."
	actual := formatRoutes(New(loadOperations(t, libraryPaths)).FindOperations(query, 4, nil))
	slices.Sort(actual)
	if expected := []string{"DELETE /books/{id}", "GET /books/{id}/reservations", "GET /exports", "POST /subscriptions"}; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestTopLevelRanksAboveNestedAndDeprecated(t *testing.T) {
	actual := formatRoutes(New(loadOperations(t, libraryPaths)).FindOperations("list books", 20, nil))
	if actual[0] != "GET /books" || !slices.Contains(actual, "GET /v0/books") {
		t.Errorf("got %q", actual)
	}
}

func TestAllowAppliesBeforeTheLimit(t *testing.T) {
	index := New(loadOperations(t, libraryPaths))
	for _, query := range []string{"delete a book", "deleteBook", "DELETE /books/{id}"} {
		hits := index.FindOperations(query, 3, (*openapi.Operation).Safe)
		if len(hits) != 3 || slices.ContainsFunc(hits, func(op *openapi.Operation) bool { return !op.Safe() }) {
			t.Errorf("%q: got %q", query, formatRoutes(hits))
		}
	}
}

func TestAPIPrefixSelectsItsOperation(t *testing.T) {
	var words []*openapi.Operation
	for _, prefix := range []string{"east", "west"} {
		words = append(words, loadOperationsWithOptions(t, libraryPaths, &openapi.Options{Prefix: prefix})...)
	}
	if actual := New(words).FindOperations("list books in west", 1, nil)[0].Name; actual != "west_listBooks" {
		t.Errorf("got %s", actual)
	}
}

func TestNoHits(t *testing.T) {
	index := New(loadOperations(t, libraryPaths))
	for _, query := range []string{"", " ", "of the", "zebra", "\xff", strings.Repeat("q", 1<<20)} {
		if hits := index.FindOperations(query, 5, nil); len(hits) != 0 {
			t.Errorf("%.20q: got %q", query, formatRoutes(hits))
		}
	}
	if len(index.FindOperations("books", -1, nil))+len(New(nil).FindOperations("books", 5, nil)) != 0 {
		t.Error("hits without a limit or without operations")
	}
}

func TestSplitWords(t *testing.T) {
	for text, expected := range map[string]string{
		"listSSHKeys2":       "list SSH Keys 2",
		"repos/get-by_name.": "repos get by name",
		"URLs of userIDs":    "URLs of user IDs",
		"Créer 作者":           "Créer 作 者",
	} {
		if actual := strings.Join(slices.Collect(splitWords(text)), " "); actual != expected {
			t.Errorf("%q: got %q, expected %q", text, actual, expected)
		}
	}
}

func TestFormatHits(t *testing.T) {
	actual := FormatHits(loadOperations(t, `
  /a/{id}:
    put: {operationId: one, summary: "Use GET /b,\nor  POST / PUT", deprecated: true, parameters: [{name: q, in: query}, {name: at, in: query, required: true}, {name: id, in: path}]}
  /b:
    get: {operationId: two}`))
	if expected := "one: PUT /a/{id} (deprecated)\n  Use GET b, or POST or PUT\n  required: at, id\ntwo: GET /b"; actual != expected {
		t.Errorf("got\n%s\nwant\n%s", actual, expected)
	}
}

func TestPageOfLongHitsIsUnder2KB(t *testing.T) {
	var parameters []string
	for i := range 100 {
		parameters = append(parameters, fmt.Sprintf("{name: a_rather_long_name_%d, in: query, required: true}", i))
	}
	op := loadOperations(t, fmt.Sprintf("\n  %s: {get: {summary: %s, parameters: [%s]}}",
		strings.Repeat("/segment", 25), strings.Repeat("é GET /x ", 100), strings.Join(parameters, ",")))
	page := FormatHits(slices.Repeat(op, 5))
	if n := len(regexp.MustCompile(`[A-Z]+ /`).FindAllString(page, -1)); len(page) >= 2000 || n != 5 || !strings.Contains(page, " more") {
		t.Errorf("%d bytes and %d routes:\n%s", len(page), n, page)
	}
}

func FuzzSearch(f *testing.F) {
	index := New(loadOperations(f, libraryPaths))
	f.Add("how many unReserved URLs 作者")
	f.Fuzz(func(t *testing.T, query string) {
		if first, again := index.FindOperations(query, 3, nil), index.FindOperations(query, 3, nil); len(first) > 3 || !slices.Equal(first, again) {
			t.Fatalf("got %q, then %q", formatRoutes(first), formatRoutes(again))
		}
	})
}

func BenchmarkSearch(b *testing.B) {
	for _, copies := range []int{200, 2000} {
		operations := slices.Repeat(loadOperations(b, libraryPaths), copies)
		b.Run(fmt.Sprint(len(operations)), func(b *testing.B) {
			index := New(operations)
			for b.Loop() {
				index.FindOperations("remove a reservation from a book", 5, nil)
			}
		})
	}
}
