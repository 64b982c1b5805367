package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

func TestQuotedArgumentsArriveTyped(t *testing.T) {
	var out strings.Builder
	if err := runDemo(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{
		`API received  GET /rooms?seats=8`,
		`result        [{"id":2,"seats":12}]`,
		`API received  POST /bookings {"room":2,"day":"2027-03-05","catering":true,"guests":["sales","design"],"budget":149.50}`,
		`result        {"booked":"room 1 on 2027-03-08"}`,
		"API received  nothing\n  tool error",
	} {
		if !strings.Contains(out.String(), expected) {
			t.Errorf("the output lacks %s:\n%s", expected, &out)
		}
	}
	readme, _ := os.ReadFile("../../README.md")
	_, transcript, _ := strings.Cut(string(readme), "```text\n")
	if transcript, _, _ = strings.Cut(transcript, "```"); transcript == "" || !strings.Contains(out.String(), transcript) {
		t.Errorf("the README's transcript is not part of the output:\n%s", transcript)
	}
}

// The demo proves nothing unless the API needs the repairs.
func TestAPIRejectsQuotedArguments(t *testing.T) {
	response := httptest.NewRecorder()
	newAPI(func(string) {}).ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/bookings", strings.NewReader(calls[1].arguments)))
	if response.Code != http.StatusBadRequest {
		t.Errorf("status is %d, expected 400", response.Code)
	}
}
