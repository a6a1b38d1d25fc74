package gcs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"google.golang.org/api/googleapi"
	api "google.golang.org/api/storage/v1"

	"github.com/geoberg/geoberg/internal/storage/bucket"
)

type gcsBucket struct {
	name, host string
	client     bucket.Client
	objects    *api.ObjectsService
}

const contentType = "application/octet-stream"

// translate takes what a 404 means for the request: only one for a key can miss it.
func translate(err error, notFound bucket.Meaning) error {
	reply, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return err
	}
	failure := &bucket.Error{Status: reply.Code, Code: http.StatusText(reply.Code), Message: cmp.Or(reply.Message, reply.Body)}
	if len(reply.Errors) > 0 {
		failure.Code = reply.Errors[0].Reason
	}
	if reply.Code == http.StatusNotFound {
		failure.Meaning = notFound
	} else if failure.Code == "rateLimitExceeded" || failure.Code == "userRateLimitExceeded" {
		failure.Meaning = bucket.Passing
	}
	return failure
}

func describe(object *api.Object) (bucket.Object, error) {
	updated, err := time.Parse(time.RFC3339, object.Updated)
	return bucket.Object{Key: object.Name, Size: int64(object.Size), ModTime: updated, Version: strconv.FormatInt(object.Generation, 10)}, err
}

func (b *gcsBucket) Stat(ctx context.Context, key string) (bucket.Object, error) {
	object, err := b.objects.Get(b.name, key).Context(ctx).Do()
	if err != nil {
		return bucket.Object{}, translate(err, bucket.Missing)
	}
	return describe(object)
}

func (b *gcsBucket) Get(ctx context.Context, key string, offset, length int64) (*bucket.Download, error) {
	// Without this GCS unpacks an object that is stored compressed, and ignores the range.
	header := http.Header{"Accept-Encoding": {"gzip"}}
	if wanted := bucket.Range(offset, length); wanted != "" {
		header.Set("Range", wanted)
	}
	address := b.host + "/storage/v1/b/" + url.PathEscape(b.name) + "/o/" + url.PathEscape(key) + "?alt=media"
	reply, err := b.do(ctx, http.MethodGet, address, header, nil) //nolint:bodyclose // The caller closes it.
	if err != nil {
		return nil, translate(err, bucket.Missing)
	}
	modified, _ := http.ParseTime(reply.Header.Get("Last-Modified"))
	object := bucket.Object{Size: reply.ContentLength, ModTime: modified, Version: reply.Header.Get("X-Goog-Generation")}
	return &bucket.Download{Object: object, Body: reply.Body, ContentRange: reply.Header.Get("Content-Range")}, nil
}

func (b *gcsBucket) Put(ctx context.Context, key string, data []byte) error {
	crc := binary.BigEndian.AppendUint32(nil, crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
	_, err := b.objects.Insert(b.name, &api.Object{Name: key, Crc32c: base64.StdEncoding.EncodeToString(crc)}).
		Media(bytes.NewReader(data), googleapi.ChunkSize(0), googleapi.ContentType(contentType)).Context(ctx).Do()
	return translate(err, 0)
}

func (b *gcsBucket) List(ctx context.Context, prefix, delimiter, token string) (bucket.Page, error) {
	call := b.objects.List(b.name).Prefix(prefix).Fields("items(name,size,updated)", "prefixes", "nextPageToken")
	if delimiter != "" {
		call.Delimiter(delimiter)
	}
	if token != "" {
		call.PageToken(token)
	}
	reply, err := call.Context(ctx).Do()
	if err != nil {
		return bucket.Page{}, translate(err, 0)
	}
	page := bucket.Page{Objects: make([]bucket.Object, len(reply.Items)), Folders: reply.Prefixes, Next: reply.NextPageToken}
	for i := 0; i < len(reply.Items) && err == nil; i++ {
		page.Objects[i], err = describe(reply.Items[i])
	}
	return page, err
}

func (b *gcsBucket) Delete(ctx context.Context, keys []string) error {
	return bucket.UnlessMissing(translate(b.objects.Delete(b.name, keys[0]).Context(ctx).Do(), bucket.Missing))
}

// do makes the requests that the generated client does not offer: a download as stored, and the steps of an upload.
func (b *gcsBucket) do(ctx context.Context, method, address string, header http.Header, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = header
	reply, err := b.client.Do(req)
	// A 308 asks for the next part.
	if err != nil || reply.StatusCode < http.StatusMultipleChoices || method == http.MethodPut && reply.StatusCode == http.StatusPermanentRedirect {
		return reply, err
	}
	defer reply.Body.Close()
	return nil, googleapi.CheckResponse(reply)
}

func (b *gcsBucket) send(ctx context.Context, method, address string, header http.Header, body []byte, read func(*http.Response) error) error {
	reply, err := b.do(ctx, method, address, header, body)
	if err != nil {
		return translate(err, 0)
	}
	defer reply.Body.Close()
	return read(reply)
}

// Begin returns the address of the upload as its id.
func (b *gcsBucket) Begin(ctx context.Context, key string) (id string, err error) {
	address := b.host + "/upload/storage/v1/b/" + url.PathEscape(b.name) + "/o?uploadType=resumable&name=" + url.QueryEscape(key)
	header := http.Header{"Content-Type": {"application/json"}, "X-Upload-Content-Type": {contentType}}
	err = b.send(ctx, http.MethodPost, address, header, []byte("{}"), func(reply *http.Response) error {
		id = reply.Header.Get("Location")
		return nil
	})
	return id, err
}

// PutPart may be repeated, as GCS passes over the bytes that it already has. The last part completes the object.
func (b *gcsBucket) PutPart(ctx context.Context, _, id string, part *bucket.Part, data []byte) error {
	end, total := part.Offset+part.Size, "*"
	if part.Last {
		total = strconv.FormatInt(end, 10)
	}
	header := http.Header{"Content-Range": {fmt.Sprintf("bytes %d-%d/%s", part.Offset, end-1, total)}, "Content-Type": {contentType}}
	return b.send(ctx, http.MethodPut, id, header, data, func(reply *http.Response) error {
		kept := reply.Header.Get("Range") == bucket.Range(0, end)
		if part.Last {
			var object api.Object
			kept = json.NewDecoder(reply.Body).Decode(&object) == nil && int64(object.Size) == end
		}
		if !kept {
			return &bucket.Error{Status: reply.StatusCode, Code: "Incomplete", Message: "it did not keep the bytes that were sent", Meaning: bucket.Passing}
		}
		return nil
	})
}

func (*gcsBucket) Complete(context.Context, string, string, []*bucket.Part) error { return nil }

func (b *gcsBucket) Abort(ctx context.Context, _, id string) error {
	return b.send(ctx, http.MethodDelete, id, http.Header{}, nil, func(*http.Response) error { return nil })
}
