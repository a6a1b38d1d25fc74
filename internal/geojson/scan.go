package geojson

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
)

// Format reads GeoJSON in every framing: collections, arrays, sequences and bare geometries.
var Format = &feature.Format{
	Name: "GeoJSON", Hint: "json", Streams: true, Sniff: beginsAsJSON, Verify: verify,
	Extensions: []string{".geojson", ".geojsonl", ".geojsons", ".geojsonseq", ".jsonfg"},
	NewScanner: func(workers int) feature.Scanner { return newScanner(workers) },
}

func beginsAsJSON(head []byte) bool {
	text := bytes.TrimLeft(head, " \t\r\n\x1e")
	return len(text) > 0 && (text[0] == '{' || text[0] == '[') && bytes.IndexByte(head, 0) < 0
}

type scanner struct {
	idle      chan *worker
	chunkSize int64
	// outsize lets one worker at a time hold a very large feature.
	outsize sync.Mutex
}

func newScanner(workers int) *scanner {
	s := &scanner{idle: make(chan *worker, workers), chunkSize: 256 << 10}
	for number := range workers {
		s.idle <- &worker{number: number}
	}
	return s
}

// scan is one pass over a source.
type scan struct {
	feature.Options
	scanner *scanner
	source  feature.Bytes
	// lateSystems has those of the collections that state them after their features, by offset. An earlier scan found them.
	lateSystems map[int64]systems
	open        func(worker int) feature.Chunk
	hint        atomic.Pointer[hint]

	// The rest belongs to whichever chunk has the turn.
	feature.Summary
	// signs counts the records and collections that look like GeoJSON.
	signs          int64
	firstProblem   string
	collection     edge
	pages          pages
	extent         geometry.Box
	sawUntyped     bool
	newLateSystems map[int64]systems
}

// hint is what the last accepted chunk suggests about those to come.
type hint struct {
	frame   frame
	opening []byte
}

// Scan reads a source in chunks, in parallel. Each chunk starts at a guess at its first
// feature, and counts only if the chunk before it ends exactly there; if not, it is read
// again from where that one did end.
func (sc *scanner) Scan(ctx context.Context, source *feature.Source, open func(worker int) feature.Chunk) (feature.Summary, error) {
	s := &scan{Options: source.Options, scanner: sc, source: source.Bytes, open: open}
	s.lateSystems, _ = source.Memo.(map[int64]systems)
	s.hint.Store(&hint{})
	group, running := errgroup.WithContext(ctx)
	turn := make(chan place, 1)
	turn <- place{}
	// The first chunk is short because the others wait for its hint. They end at round offsets, as the blocks of a source's hash do.
	for from, limit := int64(0), sc.chunkSize/8; from < source.Reach(limit) && running.Err() == nil; from, limit = limit, (limit/sc.chunkSize+1)*sc.chunkSize {
		w, mine, next := <-sc.idle, turn, make(chan place, 1)
		turn = next
		work := func() error { return w.work(running, s, from, source.Reach(limit), mine, next) }
		if from > 0 {
			group.Go(work)
		} else if err := work(); err != nil {
			return s.Summary, feature.Locate(err, source)
		}
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return s.Summary, feature.Locate(err, source)
	}
	if err := s.conclude(<-turn); err != nil {
		return s.Summary, feature.Locate(err, source)
	}
	if s.newLateSystems != nil && s.lateSystems == nil {
		source.Memo = s.newLateSystems
		return s.Summary, feature.ErrScanAgain
	}
	return s.Summary, nil
}

func (w *worker) work(ctx context.Context, s *scan, from, limit int64, turn <-chan place, next chan<- place) error {
	w.scan, w.swapAxes, w.tableSRID, w.overhang = s, s.SwapAxes, s.TableSRID, max(w.overhang*7/8, minOverhang)
	defer func() {
		if w.outsized {
			w.shrink()
			w.outsized = false
			s.scanner.outsize.Unlock()
		}
		s.scanner.idle <- w
	}()
	r := w.guess(from, limit, *s.hint.Load())
	var start place
	select {
	case start = <-turn:
	case <-ctx.Done():
		return ctx.Err()
	}
	if start.offset >= limit {
		next <- start
		return nil
	}
	if r == nil || r.from != start {
		_, err := w.load(start.offset, int(limit-start.offset)+w.overhang)
		if err != nil {
			return err
		}
		if r, err = w.read(start, limit, false); err != nil {
			// Binary files fail in arbitrary ways, which are not worth telling.
			if _, refused := errors.AsType[*feature.Refusal](err); refused && s.Records+r.records > 0 && s.signs+r.recognised == 0 && !w.recognised {
				s.firstProblem = cmp.Or(s.firstProblem, r.firstProblem)
				return s.junk()
			}
			return err
		}
		w.shrink()
	}
	if err := s.accept(r); err != nil {
		return err
	}
	next <- r.to
	return r.chunk.Deliver()
}

// junkLimit is how many records may pass, with no sign of GeoJSON, before a source is given up.
const junkLimit = 1000

func (s *scan) accept(r *reading) error {
	for _, e := range r.edges {
		e.records += s.Records
		if err := s.acceptEdge(e); err != nil {
			return err
		}
	}
	before := s.Records
	s.extent = s.extent.Union(r.extent)
	s.Records, s.signs = s.Records+r.records, s.signs+r.recognised
	if s.firstProblem = cmp.Or(s.firstProblem, r.firstProblem); s.Records >= junkLimit && s.signs == 0 {
		return s.junk()
	}
	like := hint{r.to.frame, r.opening}
	if like.opening == nil {
		like.opening = s.hint.Load().opening
	}
	s.hint.Store(&like)
	return r.chunk.Accept(before, r.to.offset)
}

func (s *scan) acceptEdge(e edge) error {
	if e.srid == unknownSRID && s.SRID == 0 {
		return &feature.Refusal{Reason: unknownCRSProblem}
	}
	if !e.closes {
		s.collection, s.extent = e, geometry.EmptyBox()
		return nil
	}
	s.pages.add(s.collection.paging, e.paging, e.records-s.collection.records)
	// JSON-FG has the box in WGS 84, whatever the places are in.
	if extent := s.extent.Union(e.extent); e.scope.coordRefSys == "" && (e.bbox.stale(extent) || s.collection.bbox.stale(extent)) {
		s.StaleBBoxes++
	}
	if s.sawUntyped = s.sawUntyped || !e.typed; e.typed {
		s.signs++
	}
	if s.effective(e.srid) != s.effective(s.collection.srid) || e.scope != s.collection.scope {
		if s.lateSystems != nil && s.collection.inCollection {
			return &feature.Refusal{Reason: "a collection has two crs members that disagree", Offset: s.collection.offset, Located: true}
		}
		if s.newLateSystems == nil {
			s.newLateSystems = map[int64]systems{}
		}
		s.newLateSystems[s.collection.offset] = e.systems
	}
	return nil
}

func (s *scan) effective(srid int) int { return cmp.Or(max(srid, 0), s.SRID, geometry.WGS84) }

func (s *scan) conclude(end place) error {
	switch onePage := s.pages.refusal(); {
	case s.signs == 0 && s.Records > 0:
		return s.junk()
	case !end.isTop():
		return truncated("before its list of features does", end.offset)
	case onePage != nil && !s.AllowPartial:
		return onePage
	case s.signs > 0:
		return nil
	case s.sawUntyped:
		return notGeoJSON(`not GeoJSON: it has no features, and no "type": "FeatureCollection"`)
	}
	return &feature.Refusal{Reason: "empty: it holds no GeoJSON", Foreign: true, Unfinished: true}
}

func (s *scan) junk() error {
	reason := "not GeoJSON: it has no Feature, FeatureCollection or geometry, and begins " + s.firstProblem
	if strings.Contains(s.firstProblem, `{\x00`) {
		// It may well be GeoJSON, so it is not passed over as something else.
		return &feature.Refusal{Reason: reason + ". If this is UTF-16, pass --encoding utf-16le or utf-16be"}
	}
	return notGeoJSON(reason)
}

func notGeoJSON(reason string) *feature.Refusal {
	return &feature.Refusal{Reason: reason, Foreign: true}
}

func truncated(where string, offset int64) *feature.Refusal {
	return &feature.Refusal{Reason: "truncated: the text ends " + where + ". Send the whole file again", Unfinished: true, Offset: offset, Located: true}
}
