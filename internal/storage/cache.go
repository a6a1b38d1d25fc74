package storage

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/geoberg/geoberg/internal/storage/bucket"
)

// cache holds what one job has fetched of the objects that never change. The oldest bytes go first, so
// those that were fetched ahead stay until they are read.
type cache struct {
	size int64

	mu      sync.Mutex
	objects map[string]*cachedObject
	// Small extents, which are mostly footers, have a queue of their own so that data does not push them out.
	small, large extentQueue
	// lent is what uploads have borrowed.
	lent int64
}

type extentQueue struct {
	extents []*extent
	bytes   int64
}

const (
	smallExtent = 256 << 10
	// extentOverhead stands for the structures around an extent's bytes.
	extentOverhead = 512
)

type cachedObject struct {
	path  string
	about bucket.Object
	// extents are in order, and do not overlap.
	extents []*extent
}

// extent is some bytes of an object. Its data and error are valid once ready is closed.
type extent struct {
	Range
	object *cachedObject
	ready  chan struct{}
	data   []byte
	err    error
}

type cacheKey struct{}

// Caching returns a context under which up to some bytes of objects are kept, and that number. A context that has a cache keeps it.
func Caching(ctx context.Context, bytes int64) (context.Context, int64) {
	if kept := cacheOf(ctx); kept != nil {
		return ctx, kept.size
	}
	return context.WithValue(ctx, cacheKey{}, &cache{size: bytes, objects: map[string]*cachedObject{}}), bytes
}

func cacheOf(ctx context.Context) *cache {
	kept, _ := ctx.Value(cacheKey{}).(*cache)
	return kept
}

func (c *cache) object(path string) *cachedObject {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.objects[path]
}

// add starts an object with its first bytes.
func (c *cache) add(path string, about bucket.Object, from int64, data []byte) *cachedObject {
	c.mu.Lock()
	defer c.mu.Unlock()
	object := &cachedObject{path: path, about: about}
	if len(data) > 0 {
		first := c.insert(object, 0, Range{from, from + int64(len(data))})
		first.data = data
		close(first.ready)
	}
	return object
}

// find returns the extent that holds the first wanted byte. If there is none, it starts one that the caller must fill.
func (c *cache) find(object *cachedObject, wanted Range, isRead bool) (found *extent, fill bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i, _ := slices.BinarySearchFunc(object.extents, wanted.From+1, func(e *extent, end int64) int { return cmp.Compare(e.To, end) })
	if i < len(object.extents) && object.extents[i].From <= wanted.From {
		return object.extents[i], false
	}
	// An island in a prefetch is fetched again, which costs less than a request for each side of it.
	for !isRead && i < len(object.extents) && object.extents[i].To < wanted.To && object.extents[i].Len() <= 2*maxGap {
		object.extents = slices.Delete(object.extents, i, i+1)
	}
	limit := object.about.Size
	if i < len(object.extents) {
		limit = object.extents[i].From
	}
	// A reader that streams through a column gets twice as much each time.
	if isRead && i > 0 && object.extents[i-1].To == wanted.From {
		wanted.To = max(wanted.To, wanted.From+min(2*object.extents[i-1].Len(), maxRequest, c.size/16))
	}
	return c.insert(object, i, Range{wanted.From, min(wanted.To, limit)}), true
}

func (c *cache) insert(object *cachedObject, at int, held Range) *extent {
	e := &extent{Range: held, object: object, ready: make(chan struct{})}
	object.extents, c.objects[object.path] = slices.Insert(object.extents, at, e), object
	queue := &c.large
	if held.Len() <= smallExtent {
		queue = &c.small
	}
	queue.extents, queue.bytes = append(queue.extents, e), queue.bytes+held.Len()+extentOverhead
	c.makeRoom()
	return e
}

func (c *cache) makeRoom() {
	for c.small.bytes+c.large.bytes > c.size-c.lent {
		queue := &c.large
		if c.small.bytes > c.size/4 || c.large.bytes == 0 {
			queue = &c.small
		}
		oldest := queue.extents[0]
		queue.extents[0] = nil
		queue.extents, queue.bytes = queue.extents[1:], queue.bytes-oldest.Len()-extentOverhead
		c.unlink(oldest)
	}
}

func (c *cache) unlink(gone *extent) {
	object := gone.object
	object.extents = slices.DeleteFunc(object.extents, func(e *extent) bool { return e == gone })
	if len(object.extents) == 0 && c.objects[object.path] == object {
		delete(c.objects, object.path)
	}
}

// remove forgets an object that is deleted or written anew.
func (c *cache) remove(path string) {
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.objects, path)
	}
}

// metadataName matches the metadata files and manifests that have a UUID in their name, and so never change.
var metadataName = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}[^/]*\.(avro|metadata\.json)$`)

// keepMetadata spares a job's commits the requests for what it has just read or written.
func (c *cache) keepMetadata(path string, data []byte) {
	if c.remove(path); c != nil && int64(len(data)) <= c.size/16 && metadataName.MatchString(path) {
		c.add(path, bucket.Object{Size: int64(len(data))}, 0, slices.Clone(data))
	}
}

// metadata returns a copy of what keepMetadata has kept, or nil.
func (c *cache) metadata(path string) []byte {
	if c == nil || !metadataName.MatchString(path) {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if object := c.objects[path]; object != nil {
		return slices.Clone(object.extents[0].data)
	}
	return nil
}

// forget lets a later read try again where one has failed.
func (c *cache) forget(failed *extent) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unlink(failed)
}

// lend gives up to half of the cache's memory to uploads. Negative bytes give it back.
func (c *cache) lend(bytes int64) bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lent+bytes > c.size/2 {
		return false
	}
	c.lent += bytes
	c.makeRoom()
	return true
}
