// Package bucket is the seam between storage and the client of one cloud.
package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Bucket makes each request once, and takes keys literally. A refusal by the server is an *Error.
type Bucket interface {
	Stat(ctx context.Context, key string) (Object, error)
	// Get reads some bytes from an offset. A length of 0 reads to the end.
	Get(ctx context.Context, key string, offset, length int64) (*Download, error)
	Put(ctx context.Context, key string, data []byte) error
	// List returns a page of the keys with a prefix. With a delimiter, it gives folders in place of what they hold.
	List(ctx context.Context, prefix, delimiter, token string) (Page, error)
	// Delete takes at most Kind.DeleteBatch keys. A missing one is no error.
	Delete(ctx context.Context, keys []string) error

	// Begin starts an upload in parts, and returns its id.
	Begin(ctx context.Context, key string) (string, error)
	// PutPart sets the part's Receipt, if the service gives one.
	PutPart(ctx context.Context, key, id string, part *Part, data []byte) error
	Complete(ctx context.Context, key, id string, parts []*Part) error
	Abort(ctx context.Context, key, id string) error
}

// Kind is one cloud's sort of bucket.
type Kind struct {
	// Open takes what a location has between its scheme and its key, and Iceberg's storage properties. It makes no request.
	Open func(ctx context.Context, name string, props map[string]string, timeout time.Duration) (Bucket, error)
	// DeleteBatch is the most keys that one request deletes.
	DeleteBatch int
	// PartsInOrder is set where an upload takes one part at a time.
	PartsInOrder bool
}

// Kinds are by scheme. Each client's package adds its own as it loads.
var Kinds = map[string]Kind{}

// Object describes a stored file.
type Object struct {
	Key     string
	Size    int64
	ModTime time.Time
	// Version changes when the object is replaced. Listings may leave it empty.
	Version string
}

// Page is part of a listing. Next is the token of the following page, if there is one.
type Page struct {
	Objects []Object
	// Folders end with the delimiter.
	Folders []string
	Next    string
}

// Download is the reply to a Get. Its Size is that of the body.
type Download struct {
	Object
	Body         io.ReadCloser
	ContentRange string
}

// Part is a piece of an upload. Numbers start at 1.
type Part struct {
	Number       int
	Offset, Size int64
	Last         bool
	Receipt      any
}

// Meaning is what a service's own code adds to the status of a reply.
type Meaning int

// The meanings.
const (
	// Missing says that the bucket exists, as far as the reply tells, and has no such key.
	Missing Meaning = iota + 1
	// Passing says that the same request may succeed later.
	Passing
	// Expired says that fresh credentials may help.
	Expired
)

// Error is a server's refusal.
type Error struct {
	Status        int
	Code, Message string
	Meaning       Meaning
}

func (e *Error) Error() string {
	text := fmt.Sprintf("the server replied %d %s", e.Status, e.Code)
	if message := strings.Join(strings.Fields(e.Message), " "); message != "" {
		text += ": " + strings.TrimSuffix(message[:min(len(message), 500)], ".")
	}
	return text
}

// Is makes a missing key, and nothing else, an fs.ErrNotExist.
func (e *Error) Is(target error) bool { return target == fs.ErrNotExist && e.Meaning == Missing }

// HTTPStatusCode is what the errors of the AWS SDK call their status.
func (e *Error) HTTPStatusCode() int { return e.Status }

// Range is the header that asks for what Get does, or "" for a whole object.
func Range(offset, length int64) string {
	switch {
	case length > 0:
		return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)
	case offset > 0:
		return fmt.Sprintf("bytes=%d-", offset)
	}
	return ""
}

// Client keeps the query of a URL, which may hold a signature, out of errors.
type Client struct{ *http.Client }

// NewClient returns a client that follows no redirect, as a signed request is for one place.
func NewClient(transport http.RoundTripper) Client {
	return Client{&http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// Do is http.Client's.
func (c Client) Do(req *http.Request) (*http.Response, error) {
	reply, err := c.Client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		failure.URL = req.URL.Scheme + "://" + req.URL.Host
	}
	return reply, err
}

// Value is what an SDK's optional field holds, or zero.
func Value[T any](field *T) (value T) {
	if field != nil {
		value = *field
	}
	return value
}

// UnlessMissing drops the error for a missing key.
func UnlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
