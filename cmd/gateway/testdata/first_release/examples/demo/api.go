package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed openapi.yaml
var spec []byte

type room struct {
	ID    int `json:"id"`
	Seats int `json:"seats"`
}

type booking struct {
	Room     int      `json:"room"`
	Day      string   `json:"day"`
	Catering bool     `json:"catering"`
	Guests   []string `json:"guests"`
	Budget   *float64 `json:"budget"`
}

// newAPI is an ordinary, strict REST API: a quoted number gets a 400. It reports each request to received.
func newAPI(received func(request string)) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /openapi.yaml", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(spec) })
	mux.HandleFunc("GET /rooms", func(w http.ResponseWriter, r *http.Request) {
		received("GET " + r.URL.RequestURI())
		seats, err := strconv.Atoi(r.FormValue("seats"))
		rooms := slices.DeleteFunc([]room{{1, 4}, {2, 12}}, func(r room) bool { return r.Seats < seats })
		reply(w, http.StatusOK, rooms, err)
	})
	mux.HandleFunc("POST /bookings", func(w http.ResponseWriter, r *http.Request) {
		var body strings.Builder
		var b booking
		err := json.NewDecoder(io.TeeReader(r.Body, &body)).Decode(&b)
		received("POST /bookings " + body.String())
		if err == nil {
			_, err = time.Parse(time.DateOnly, b.Day)
		}
		reply(w, http.StatusCreated, map[string]string{"booked": fmt.Sprintf("room %d on %s", b.Room, b.Day)}, err)
	})
	return mux
}

func reply(w http.ResponseWriter, status int, body any, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
