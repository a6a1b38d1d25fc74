// Package storagetest is an S3 server in memory, for tests that count requests or need them to fail.
package storagetest

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Bucket is the location of the server's one bucket.
const Bucket = "s3://lake"

// pageSize is small so that a few keys make several pages.
const pageSize = 100

// Hook stands before the server. It may reply itself, or call serve.
type Hook func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc)

// S3 checks no signature.
type S3 struct {
	// Properties reach the server.
	Properties map[string]string

	hook    atomic.Pointer[Hook]
	mu      sync.Mutex
	objects map[string][]byte
	uploads map[string]map[int][]byte
}

// NewS3 serves on loopback until the test ends.
func NewS3(t testing.TB) *S3 {
	s := &S3{objects: map[string][]byte{}, uploads: map[string]map[int][]byte{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hook := s.hook.Load(); hook != nil {
			(*hook)(w, r, s.serve)
		} else {
			s.serve(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.Properties = map[string]string{"s3.endpoint": server.URL, "s3.region": "us-east-1", "s3.access-key-id": "key", "s3.secret-access-key": "secret"}
	return s
}

// Intercept replaces the hook.
func (s *S3) Intercept(hook Hook) { s.hook.Store(&hook) }

// Put stores an object without a request.
func (s *S3) Put(key string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects[key] = data
}

// OpenUploads counts the uploads that were neither completed nor aborted.
func (s *S3) OpenUploads() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.uploads)
}

// Refuse replies as S3 does to a request that fails.
func Refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>request 301404 failed</Message></Error>", code)
}

var modified = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func (s *S3) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	key, query := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/lake"), "/"), r.URL.Query()
	s.mu.Lock()
	data, exists := s.objects[key]
	isRead := key != "" && (r.Method == http.MethodGet || r.Method == http.MethodHead)
	if isRead && exists {
		s.mu.Unlock()
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE(data)))
		http.ServeContent(w, r, "", modified, bytes.NewReader(data))
		return
	}
	defer s.mu.Unlock()
	switch {
	case isRead:
		Refuse(w, http.StatusNotFound, "NoSuchKey")
	case query.Has("list-type"):
		s.list(w, query.Get("prefix"), query.Get("delimiter"), query.Get("continuation-token"))
	case query.Has("delete"):
		var request struct {
			Keys []string `xml:"Object>Key"`
		}
		_ = xml.Unmarshal(body, &request)
		for _, key := range request.Keys {
			delete(s.objects, key)
		}
		fmt.Fprint(w, "<DeleteResult/>")
	case query.Has("uploads"):
		s.uploads[key] = map[int][]byte{}
		fmt.Fprint(w, "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>")
	case query.Has("uploadId"):
		s.upload(w, r, key, body)
	case r.Method == http.MethodPut:
		s.objects[key] = body
	default:
		delete(s.objects, key)
	}
}

func (s *S3) upload(w http.ResponseWriter, r *http.Request, key string, body []byte) {
	parts := s.uploads[key]
	switch {
	case parts == nil:
		Refuse(w, http.StatusNotFound, "NoSuchUpload")
	case r.Method == http.MethodPut:
		number, _ := strconv.Atoi(r.URL.Query().Get("partNumber"))
		parts[number] = body
	case r.Method == http.MethodPost:
		var whole []byte
		for _, number := range slices.Sorted(maps.Keys(parts)) {
			whole = append(whole, parts[number]...)
		}
		s.objects[key] = whole
		fmt.Fprint(w, "<CompleteMultipartUploadResult/>")
		fallthrough
	default:
		delete(s.uploads, key)
	}
}

func (s *S3) list(w io.Writer, prefix, delimiter, after string) {
	type entry struct {
		Key, Prefix  string
		Size         int
		LastModified time.Time
	}
	var page struct {
		XMLName                  xml.Name `xml:"ListBucketResult"`
		Contents, CommonPrefixes []entry
		NextContinuationToken    string
	}
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		rest, within := strings.CutPrefix(key, prefix)
		folder, _, nested := strings.Cut(rest, "/")
		if nested = nested && delimiter != ""; nested {
			key = prefix + folder + "/"
		}
		if !within || key <= after {
			continue
		}
		if len(page.Contents)+len(page.CommonPrefixes) == pageSize {
			page.NextContinuationToken = after
			break
		}
		if after = key; nested {
			page.CommonPrefixes = append(page.CommonPrefixes, entry{Prefix: key})
		} else {
			page.Contents = append(page.Contents, entry{Key: key, Size: len(s.objects[key]), LastModified: modified})
		}
	}
	_ = xml.NewEncoder(w).Encode(page)
}
