package admin

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync/atomic"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

// Client talks to a running daemon.
type Client struct {
	socket string
	http   http.Client
}

// NewClient returns a client of the socket at the given path.
func NewClient(socket string) *Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	return &Client{socket, http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}}
}

// Run runs a job in the daemon, and passes its progress, logs and output to env.
// Cancelling ctx cancels the job. A warehouse, if given, must be the daemon's.
func (c *Client) Run(ctx context.Context, req jobs.Request, warehouse string, env job.Env) (Job, error) {
	connection, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	var id atomic.Int64
	defer context.AfterFunc(ctx, func() {
		// Only the job's end tells what it has committed, so a job that changes a table is heard out.
		if id.Load() == 0 || !req.Traits().Changes() {
			hangUp()
		} else if _, err := c.Cancel(connection, id.Load()); err != nil {
			time.AfterFunc(time.Second, hangUp) // It may have just ended.
		}
	})()
	response, err := c.submit(connection, req, url.Values{"follow": {"true"}, "warehouse": {warehouse}}, env.Stdin)
	if err != nil {
		return Job{}, cmp.Or(connection.Err(), err)
	}
	defer response.Close()
	return c.follow(connection, response, env, &id)
}

// Submit queues a job and returns at once.
func (c *Client) Submit(ctx context.Context, req jobs.Request, warehouse string, stdin io.Reader) (Job, error) {
	return decode[Job](c.submit(ctx, req, url.Values{"warehouse": {warehouse}}, stdin))
}

// Follow waits for a job, and passes its progress and logs to env. Cancelling ctx leaves the job running.
func (c *Client) Follow(ctx context.Context, id int64, env job.Env) (Job, error) {
	response, err := c.call(ctx, http.MethodGet, fmt.Sprintf("/v1/jobs/%d?follow=true", id), nil)
	if err != nil {
		return Job{}, err
	}
	defer response.Close()
	return c.follow(ctx, response, env, new(atomic.Int64))
}

// Jobs lists the newest jobs first, of one table or of all.
func (c *Client) Jobs(ctx context.Context, table string, limit int) ([]Job, error) {
	query := url.Values{"table": {table}, "limit": {fmt.Sprint(limit)}}
	list, err := decode[JobList](c.call(ctx, http.MethodGet, "/v1/jobs?"+query.Encode(), nil))
	return list.Jobs, err
}

// JobList is the answer to a listing of jobs.
type JobList struct {
	Jobs []Job `json:"jobs"`
}

// Job returns one job.
func (c *Client) Job(ctx context.Context, id int64) (Job, error) {
	return decode[Job](c.call(ctx, http.MethodGet, fmt.Sprintf("/v1/jobs/%d", id), nil))
}

// Cancel stops a job, and returns it once it has ended.
func (c *Client) Cancel(ctx context.Context, id int64) (Job, error) {
	return decode[Job](c.call(ctx, http.MethodPost, fmt.Sprintf("/v1/jobs/%d/cancel", id), nil))
}

// SetPaused pauses a table, or resumes a paused or halted one.
func (c *Client) SetPaused(ctx context.Context, table string, paused bool) (Hold, error) {
	action := "/resume"
	if paused {
		action = "/pause"
	}
	return decode[Hold](c.call(ctx, http.MethodPost, "/v1/tables/"+url.PathEscape(table)+action, nil))
}

func (c *Client) submit(ctx context.Context, req jobs.Request, query url.Values, stdin io.Reader) (io.ReadCloser, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	req = req.Clone()
	job.Anchor(req.Options, dir)
	encoded, err := json.Marshal(req)
	if err != nil {
		return nil, fault.Errorf(fault.Usage, "encode the request: %w", err)
	}
	var body io.Reader = bytes.NewReader(append(encoded, '\n'))
	if req.ReadsStdin() {
		body = io.MultiReader(body, stdin)
	}
	return c.call(ctx, http.MethodPost, "/v1/jobs?"+query.Encode(), body)
}

func (c *Client) call(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://geoberg"+path, body)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if failed, ok := errors.AsType[*os.SyscallError](err); ok && failed.Syscall == "connect" {
		remedy := "start `geoberg serve`, or check the path"
		if errors.Is(failed, os.ErrPermission) {
			remedy = "run as the daemon's user, or join its socket_group"
		}
		return nil, fmt.Errorf("reach the daemon at %s: %w; %s", c.socket, failed.Err, remedy)
	} else if err != nil {
		return nil, fmt.Errorf("reach the daemon at %s: %w", c.socket, errors.Unwrap(err))
	}
	if response.StatusCode < http.StatusBadRequest {
		return response.Body, nil
	}
	if failure, err := decode[Failure](response.Body, nil); err == nil && failure.Error != "" {
		return nil, failure.Err()
	}
	return nil, fmt.Errorf("%s answered %s; check that it is geoberg's socket", c.socket, response.Status)
}

func decode[Answer any](body io.ReadCloser, err error) (answer Answer, _ error) {
	if err != nil {
		return answer, err
	}
	defer body.Close()
	err = json.NewDecoder(body).Decode(&answer)
	return answer, err
}

// follow reads a job's events to their end. It sets id as soon as that is known.
func (c *Client) follow(ctx context.Context, body io.Reader, env job.Env, id *atomic.Int64) (Job, error) {
	stream := bufio.NewReaderSize(body, 256<<10)
	for {
		var event Event
		line, err := stream.ReadBytes('\n')
		if err == nil {
			err = json.Unmarshal(line, &event)
		}
		switch {
		case ctx.Err() != nil:
			return Job{}, ctx.Err()
		case err != nil:
			return Job{}, fmt.Errorf("lost the daemon at %s before the job ended: %w; see `geoberg jobs`", c.socket, err)
		case event.Job != nil && !event.Job.Finished.IsZero():
			return *event.Job, nil
		case event.Job != nil:
			id.Store(event.Job.ID)
		case event.Progress != nil:
			env.Report(*event.Progress)
		case event.Log != nil:
			attributes := make([]any, len(event.Log.Attributes))
			for i, text := range event.Log.Attributes {
				attributes[i] = text
			}
			env.Log.Log(ctx, event.Log.Level, event.Log.Message, attributes...)
		case event.Output > 0:
			if _, err := io.CopyN(env.Stdout, stream, event.Output); err != nil {
				return Job{}, cmp.Or(ctx.Err(), fmt.Errorf("copy the job's output: %w", err))
			}
		}
	}
}
