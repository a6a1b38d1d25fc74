package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/storage/storagetest"
	"github.com/geoberg/geoberg/internal/transport"
)

const lake = storagetest.Bucket

func init() {
	for i := range pauses {
		pauses[i] = time.Millisecond
	}
}

func newS3(t *testing.T) (*storagetest.S3, *Router) {
	t.Parallel()
	server := storagetest.NewS3(t)
	return server, New(server.Properties, nil)
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func listed(t *testing.T, store Storage, prefix string, except ...string) (paths []string) {
	for object, err := range store.List(t.Context(), prefix, except...) {
		require.NoError(t, err)
		paths = append(paths, object.Path)
	}
	return paths
}

func TestKeysAreLiteralAndMarkersAreNoFiles(t *testing.T) {
	server, store := newS3(t)
	paths := []string{lake + "/t/a%3Ab #1?/\"x\"", lake + "/t/b+c é", lake + "/t/c/__0x25__"}
	for _, path := range paths {
		require.NoError(t, store.WriteFile(t.Context(), path, []byte(path)))
	}
	server.Put("t/c/", nil)
	server.Put("t/c_$folder$", nil)
	assert.Equal(t, paths, listed(t, store, lake+"/t"))
	assert.ElementsMatch(t, paths[:2], listed(t, store, lake+"/t", lake+"/t/a%3Ab", lake+"/t/c"))
}

func TestOnlyAMissingKeyIsMissing(t *testing.T) {
	server, store := newS3(t)
	for _, c := range []struct {
		status  int
		code    string
		missing bool
		class   fault.Class
	}{
		{404, "NoSuchKey", true, fault.Failed},
		{404, "NoSuchBucket", false, fault.Failed},
		{404, "", false, fault.Failed},
		{301, "PermanentRedirect", false, fault.Failed},
		{403, "AccessDenied", false, fault.Failed},
		{400, "RequestTimeout", false, fault.Transient},
		{429, "", false, fault.Transient},
		{503, "NoSuchKey", false, fault.Transient},
	} {
		server.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			storagetest.Refuse(w, c.status, c.code)
		})
		_, err := store.ReadFile(t.Context(), lake+"/file")
		assert.Equal(t, c.missing, errors.Is(err, fs.ErrNotExist), err)
		assert.Equal(t, c.class, fault.ClassOf(err), err)
		assert.Equal(t, c.status == http.StatusForbidden, IsForbidden(err), err)
		assert.Equal(t, c.missing, store.Delete(t.Context(), lake+"/file") == nil, c)
	}
}

func TestEachKeyOfABulkDeleteCounts(t *testing.T) {
	server, store := newS3(t)
	deleteWith := func(codes ...string) error {
		server.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			fmt.Fprint(w, "<DeleteResult>")
			for _, code := range codes {
				fmt.Fprintf(w, "<Error><Key>b</Key><Code>%s</Code></Error>", code)
			}
			fmt.Fprint(w, "</DeleteResult>")
		})
		return store.Delete(t.Context(), lake+"/a", lake+"/b")
	}
	require.NoError(t, deleteWith("NoSuchKey"))
	assert.Equal(t, fault.Transient, fault.ClassOf(deleteWith("NoSuchKey", "InternalError")))
	err := deleteWith("InternalError", "AccessDenied")
	assert.True(t, IsForbidden(err), err)
	assert.Equal(t, fault.Failed, fault.ClassOf(err))
}

func TestRetryAfterIsHonoured(t *testing.T) {
	server, store := newS3(t)
	var wait atomic.Int64
	server.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if seconds := wait.Swap(0); seconds > 0 {
			w.Header().Set("Retry-After", strconv.FormatInt(seconds, 10))
			serve = func(w http.ResponseWriter, _ *http.Request) { storagetest.Refuse(w, 503, "SlowDown") }
		}
		serve(w, r)
	})
	wait.Store(1)
	started := time.Now()
	require.NoError(t, store.WriteFile(t.Context(), lake+"/file", nil))
	assert.GreaterOrEqual(t, time.Since(started), time.Second)

	wait.Store(3600)
	err := store.WriteFile(t.Context(), lake+"/file", nil)
	assert.Equal(t, fault.Transient, fault.ClassOf(err))
	assert.Equal(t, time.Hour, transport.RetryAfter(err))
}

func TestASilentServerTimesOutAndASlowOneDoesNot(t *testing.T) {
	server, patient := newS3(t)
	server.Properties[transport.TimeoutProperty] = "0.5"
	store := New(server.Properties, nil)
	server.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		for i := 0; i < 30 && r.URL.Path != "/lake/silent"; i++ {
			fmt.Fprint(w, "x")
			w.(http.Flusher).Flush()
			if r.URL.Path == "/lake/stalls" {
				break
			}
			time.Sleep(30 * time.Millisecond)
		}
		if r.URL.Path != "/lake/slow" {
			<-r.Context().Done()
		}
	})
	var all sync.WaitGroup
	for _, key := range []string{"/silent", "/stalls"} {
		all.Go(func() {
			_, err := store.ReadFile(t.Context(), lake+key)
			assert.ErrorContains(t, err, "silent for 500ms")
			assert.Equal(t, fault.Transient, fault.ClassOf(err))
		})
	}
	data, err := store.ReadFile(t.Context(), lake+"/slow")
	assert.NoError(t, err)
	assert.Len(t, data, 30)

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	_, err = patient.ReadFile(ctx, lake+"/silent")
	assert.Equal(t, fault.Interrupted, fault.ClassOf(err))
	all.Wait()
}

func TestAnUploadInPartsSurvivesALostReplyToEachRequest(t *testing.T) {
	server, store := newS3(t)
	var seen sync.Map
	server.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if _, again := seen.LoadOrStore(r.Method+r.URL.String()+r.Header.Get("Range"), true); !again {
			serve(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		serve(w, r)
	})
	data := noise(6*partSize + 1)
	out, err := store.Create(t.Context(), lake+"/large")
	require.NoError(t, err)
	_, err = io.Copy(out, struct{ io.Reader }{bytes.NewReader(data)})
	require.NoError(t, err)
	require.NoError(t, out.Close())

	file, err := store.Open(t.Context(), lake+"/large")
	require.NoError(t, err)
	read := make([]byte, file.Size())
	_, err = file.ReadAt(read, 0)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(data, read))

	server.Put("large", read[1:])
	_, err = file.ReadAt(read[:1], 0)
	assert.ErrorIs(t, err, ErrReplaced)
}

func TestAnUploadThatEndsEarlyIsAborted(t *testing.T) {
	server, store := newS3(t)
	for _, cancelled := range []bool{true, false} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if cancelled {
				cancel() // Already as the upload begins.
			} else if r.URL.Query().Get("partNumber") == "2" {
				serve = func(w http.ResponseWriter, _ *http.Request) { storagetest.Refuse(w, 403, "AccessDenied") }
				_, _ = io.Copy(io.Discard, r.Body)
			}
			serve(w, r)
		})
		out, err := store.Create(ctx, lake+"/large")
		require.NoError(t, err)
		_, _ = out.Write(make([]byte, 4*partSize))
		err = out.Close()
		assert.Equal(t, cancelled, errors.Is(err, context.Canceled), err)
		assert.Equal(t, !cancelled, IsForbidden(err), err)
		assert.Zero(t, server.OpenUploads())
		assert.Empty(t, listed(t, store, lake))
	}
}

func TestVendedCredentialsAreRenewed(t *testing.T) {
	server, plain := newS3(t)
	var valid, renewals atomic.Int64
	server.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.Header.Get("X-Amz-Security-Token") != fmt.Sprint(valid.Load()) {
			serve = func(w http.ResponseWriter, _ *http.Request) { storagetest.Refuse(w, 400, "ExpiredToken") }
		}
		serve(w, r)
	})
	vend := func(more map[string]string) map[string]string {
		props := map[string]string{"s3.access-key-id": "vended", "s3.secret-access-key": "secret", "s3.session-token": fmt.Sprint(valid.Load()), "s3.remote-signing-enabled": "true"}
		maps.Copy(props, more)
		return props
	}
	var down atomic.Bool
	renew := func(context.Context) (map[string]string, error) {
		if renewals.Add(1); down.Load() {
			return nil, errors.New("the catalog is down")
		}
		return vend(nil), nil
	}
	store := plain.Renewing(lake+"/t", vend(nil), renew)
	require.NoError(t, store.WriteFile(t.Context(), lake+"/file", nil))
	assert.Zero(t, renewals.Load())

	valid.Add(1)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			_, err := store.Open(t.Context(), lake+"/file")
			assert.NoError(t, err)
		})
	}
	all.Wait()
	assert.EqualValues(t, 1, renewals.Load())
	require.ErrorContains(t, store.WriteFile(t.Context(), "s3://other/file", nil), "ExpiredToken", "they reach only their bucket")

	store = plain.Renewing(lake+"/t", vend(map[string]string{"s3.session-token-expires-at-ms": fmt.Sprint(time.Now().Add(time.Hour).UnixMilli())}), renew)
	latest := store.at(lake).(*objectStore).keys.latest.Load()
	assert.Equal(t, 5*time.Minute, latest.end.Sub(latest.renewAt))
	latest.renewAt = time.Now()
	down.Store(true)
	require.NoError(t, store.WriteFile(t.Context(), lake+"/file", nil), "they last while the catalog is down")
	assert.EqualValues(t, 2, renewals.Load())
	valid.Add(1)
	require.ErrorContains(t, store.WriteFile(t.Context(), lake+"/file", nil), "the catalog is down")
}

func TestCachedReadsGiveTheFilesBytesWithinTheCachesSize(t *testing.T) {
	server, store := newS3(t)
	data := noise(3 << 20)
	server.Put("file", data)
	ctx, size := Caching(t.Context(), 1<<20)
	var all sync.WaitGroup
	for seed := range uint64(4) {
		all.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1))
			// The size that a manifest states may be wrong.
			stated := int64(len(data)) + []int64{0, -5000, 500, 5000}[seed]
			file, err := store.OpenFixed(ctx, lake+"/file", Range{stated - 1000, stated})
			if !assert.NoError(t, err) || !assert.EqualValues(t, len(data), file.Size()) {
				return
			}
			for range 40 {
				from := random.IntN(len(data))
				want := data[from:min(from+1+random.IntN(1<<(10+random.IntN(11))), len(data))]
				if random.IntN(3) == 0 {
					assert.NoError(t, file.Prefetch([]Range{{int64(from - 9000), int64(from + len(want)/2)}}))
				}
				got := make([]byte, len(want))
				_, err := file.ReadAt(got, int64(from))
				assert.NoError(t, err)
				assert.True(t, bytes.Equal(want, got))
			}
		})
	}
	all.Wait()
	assert.LessOrEqual(t, cacheOf(ctx).small.bytes+cacheOf(ctx).large.bytes, size)
}

func TestRequestsThatTheCacheSpares(t *testing.T) {
	server, store := newS3(t)
	server.Put("file", noise(8<<20))
	ctx, _ := Caching(t.Context(), 64<<20)
	requests := func(do func(ctx context.Context, file File)) int64 {
		ctx, meter := transport.Metered(ctx)
		file, err := store.OpenFixed(ctx, lake+"/file", Range{8<<20 - 1000, 8 << 20})
		require.NoError(t, err)
		do(ctx, file)
		return meter.Traffic().Requests
	}
	read := func(file File, from, n int64) {
		_, err := file.ReadAt(make([]byte, n), from)
		require.NoError(t, err)
	}
	footer := func(_ context.Context, file File) { read(file, 8<<20-500, 500) }
	assert.EqualValues(t, 1, requests(footer))
	assert.EqualValues(t, 0, requests(footer))
	assert.EqualValues(t, 2, requests(func(_ context.Context, file File) {
		read(file, 5000, 10)
		joined, _ := Join([]Range{{900_000, 1 << 20}, {0, 100}})
		require.NoError(t, file.Prefetch(joined))
		read(file, 0, 1<<20)
	}))
	assert.EqualValues(t, 3, requests(func(_ context.Context, file File) {
		for from := int64(1 << 20); from < 8<<20; from += 1 << 16 {
			read(file, from, 1<<16)
		}
	}), "a stream reads on")

	manifest := lake + "/" + strings.Repeat("0", 8) + "-0000-0000-0000-000000000000-m0.avro"
	assert.EqualValues(t, 3, requests(func(ctx context.Context, _ File) {
		require.NoError(t, store.WriteFile(ctx, manifest, []byte("entries")))
		data, err := store.ReadFile(ctx, manifest)
		require.NoError(t, err)
		assert.Equal(t, "entries", string(data))
		require.NoError(t, store.Delete(ctx, manifest))
		_, err = store.ReadFile(ctx, manifest)
		assert.ErrorIs(t, err, fs.ErrNotExist)
	}))
}

func TestAFailedListingNamesItsFolderOnce(t *testing.T) {
	server, _ := newS3(t)
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer refusing.Close()
	props := maps.Clone(server.Properties)
	props["s3.endpoint"] = refusing.URL
	var failure error
	for _, err := range New(props, nil).List(t.Context(), lake+"/drops") {
		failure = err
	}
	require.ErrorContains(t, failure, "403")
	require.Equal(t, 1, strings.Count(failure.Error(), lake+"/drops"), failure)
}
