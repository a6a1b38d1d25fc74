package admin

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

// maxRequestSize bounds a job's JSON, which is large only when a shell expanded a glob.
const maxRequestSize = 16 << 20

// ErrNotFound is in the chain of errors about a job or table that the daemon does not know.
var ErrNotFound = errors.New("not found")

// Service is the daemon as the socket sees it.
type Service interface {
	// Submit queues a job. It reads all of the submission's input first.
	Submit(Submission) (Job, error)
	// Follow sends a job's events to the feed until it has ended.
	Follow(id int64, feed *Feed) error
	// Wait returns a job once it has ended.
	Wait(ctx context.Context, id int64) (Job, error)
	Cancel(id int64) error
	Job(id int64) (Job, error)
	Jobs(table string, limit int) ([]Job, error)
	SetPaused(ctx context.Context, table string, paused bool) (Hold, error)
}

// Submission is a request for a job, with what came along.
type Submission struct {
	Request jobs.Request
	// Warehouse, if set, is the one that the client expects the daemon to serve.
	Warehouse string
	Input     io.Reader
	// Feed, if set, receives the job's events and its output.
	Feed *Feed
}

type server struct{ Service }

// NewHandler returns the socket's API.
func NewHandler(service Service, version string, monitor http.Handler) http.Handler {
	s, mux := server{service}, http.NewServeMux()
	for _, path := range []string{"/metrics", "/healthz", "/readyz"} {
		mux.Handle("GET "+path, monitor)
	}
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"POST /v1/jobs":                  s.submit,
		"GET /v1/jobs":                   s.list,
		"GET /v1/jobs/{id}":              s.show,
		"POST /v1/jobs/{id}/cancel":      s.cancel,
		"POST /v1/tables/{table}/pause":  s.pause(true),
		"POST /v1/tables/{table}/resume": s.pause(false),
		"GET /v1/health": func(w http.ResponseWriter, _ *http.Request) error {
			return answer(w, http.StatusOK, map[string]string{"status": "ok", "version": version})
		},
		"/": func(_ http.ResponseWriter, r *http.Request) error {
			return fmt.Errorf("%s %s: %w", r.Method, r.URL.Path, ErrNotFound)
		},
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, r); err != nil {
				_ = answer(w, statusOf(err), FailureOf(err)) // the client may be gone
			}
		})
	}
	return mux
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, ErrNotFound):
		return http.StatusNotFound
	case fault.ClassOf(err) == fault.Usage:
		return http.StatusBadRequest
	case fault.ClassOf(err) == fault.Transient:
		return http.StatusServiceUnavailable
	default:
		return http.StatusConflict
	}
}

func answer(w http.ResponseWriter, status int, value any) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	return json.NewEncoder(w).Encode(value)
}

func (s server) submit(w http.ResponseWriter, r *http.Request) error {
	submission := Submission{Warehouse: r.URL.Query().Get("warehouse")}
	decoder := json.NewDecoder(io.LimitReader(r.Body, maxRequestSize))
	decoder.DisallowUnknownFields()
	if err := submission.Request.Decode(decoder); err != nil {
		return fault.Errorf(fault.Usage, `read the request: %w; send one object of at most %s, like {"kind":"compact","table":"gis.assets"}`,
			err, job.Size(maxRequestSize))
	}
	submission.Input = afterNewline(io.MultiReader(decoder.Buffered(), r.Body))
	follow := r.URL.Query().Get("follow")
	switch {
	case follow == "true" || follow == "output":
		submission.Feed = NewFeed()
		defer submission.Feed.leave()
	case follow != "":
		return fault.Errorf(fault.Usage, "follow=%s is unknown; use follow=true or follow=output", follow)
	case jobs.Of(submission.Request.Kind) != nil && !submission.Request.Traits().Changes():
		return fault.Errorf(fault.Usage, "nothing would receive the output of %s; add ?follow=true", submission.Request.Kind)
	}
	record, err := s.Submit(submission)
	if err != nil {
		return err
	}
	if submission.Feed == nil {
		return answer(w, http.StatusAccepted, record)
	}
	// Like a one-shot, the job ends with its caller. After its end this does nothing.
	defer func() { _ = s.Cancel(record.ID) }()
	// The server notices a departure only once the body has been read.
	_, _ = io.Copy(io.Discard, r.Body)
	if follow == "output" {
		return streamOutput(r.Context(), w, submission.Feed)
	}
	streamEvents(r.Context(), w, record, submission.Feed)
	return nil
}

// afterNewline skips the newline that parts a request from its input.
func afterNewline(rest io.Reader) io.Reader {
	buffered := bufio.NewReader(rest)
	if first, _ := buffered.Peek(1); bytes.Equal(first, []byte("\n")) {
		_, _ = buffered.Discard(1)
	}
	return buffered
}

func (s server) list(w http.ResponseWriter, r *http.Request) error {
	limit := 100
	if text := r.URL.Query().Get("limit"); text != "" {
		var err error
		if limit, err = strconv.Atoi(text); err != nil || limit < 1 {
			return fault.Errorf(fault.Usage, "limit %q is not a count; give 1 or more", text)
		}
	}
	jobs, err := s.Jobs(r.URL.Query().Get("table"), limit)
	if err != nil {
		return err
	}
	return answer(w, http.StatusOK, JobList{append([]Job{}, jobs...)})
}

func (s server) named(r *http.Request) (Job, error) {
	id, err := ParseJobID(r.PathValue("id"))
	if err != nil {
		return Job{}, err
	}
	return s.Job(id)
}

func (s server) show(w http.ResponseWriter, r *http.Request) error {
	record, err := s.named(r)
	if err != nil {
		return err
	}
	if r.URL.Query().Get("follow") != "true" {
		return answer(w, http.StatusOK, record)
	}
	feed := NewFeed()
	defer feed.leave()
	if err := s.Follow(record.ID, feed); err != nil {
		return err
	}
	streamEvents(r.Context(), w, record, feed)
	return nil
}

func (s server) cancel(w http.ResponseWriter, r *http.Request) error {
	record, err := s.named(r)
	if err != nil {
		return err
	}
	if err := s.Cancel(record.ID); err != nil {
		return err
	}
	if record, err = s.Wait(r.Context(), record.ID); err != nil {
		return err
	}
	return answer(w, http.StatusOK, record)
}

func (s server) pause(paused bool) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		hold, err := s.SetPaused(r.Context(), r.PathValue("table"), paused)
		if err != nil {
			return err
		}
		return answer(w, http.StatusOK, hold)
	}
}
