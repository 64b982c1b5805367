package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestQuotedArgumentsArriveTyped(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`API received  GET /rooms?seats=8`,
		`result        [{"id":2,"seats":12}]`,
		`API received  POST /bookings {"room":2,"day":"2027-03-05","catering":true,"guests":["sales","design"],"budget":149.50}`,
		`result        {"booked":"room 1 on 2027-03-08"}`,
		"API received  nothing\n  tool error",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %s:\n%s", want, &out)
		}
	}
}

// The demo proves nothing unless the API needs the repairs.
func TestAPIRefusesQuotedArguments(t *testing.T) {
	reply := httptest.NewRecorder()
	newAPI(func(string) {}).ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/bookings", strings.NewReader(calls[1].arguments)))
	if reply.Code != http.StatusBadRequest {
		t.Errorf("status is %d, want 400", reply.Code)
	}
}
