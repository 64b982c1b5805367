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

type meetingRoom struct {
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

// newAPI returns a strict REST API that responds with 400 to a quoted number. It calls onRequest for each request.
func newAPI(onRequest func(request string)) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /openapi.yaml", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(spec) })
	mux.HandleFunc("GET /rooms", func(w http.ResponseWriter, r *http.Request) {
		onRequest("GET " + r.URL.RequestURI())
		seats, err := strconv.Atoi(r.FormValue("seats"))
		rooms := slices.DeleteFunc([]meetingRoom{{1, 4}, {2, 12}}, func(r meetingRoom) bool { return r.Seats < seats })
		writeResponse(w, http.StatusOK, rooms, err)
	})
	mux.HandleFunc("POST /bookings", func(w http.ResponseWriter, r *http.Request) {
		var body strings.Builder
		var b booking
		err := json.NewDecoder(io.TeeReader(r.Body, &body)).Decode(&b)
		onRequest("POST /bookings " + body.String())
		if err == nil {
			_, err = time.Parse(time.DateOnly, b.Day)
		}
		writeResponse(w, http.StatusCreated, map[string]string{"booked": fmt.Sprintf("room %d on %s", b.Room, b.Day)}, err)
	})
	return mux
}

func writeResponse(w http.ResponseWriter, status int, body any, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
