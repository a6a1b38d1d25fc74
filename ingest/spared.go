package ingest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// spared says which rows stay although an extract does not give them, since their features are quarantined.
type spared struct {
	// ids are hashes of the ids of a sync's features. Any other feature is known by its signs.
	ids   []xxh3.Uint128
	signs []signs
	// all is set by a record too broken to say which rows it stands for.
	all bool
}

// signs are hashes of a feature's id, geometry and map of properties, or 0 for what it lacks.
type signs [3]uint64

func signOfEntry(key, value []byte) uint64 { return xxh3.HashSeed(value, xxh3.Hash(key)) }

// spare notes a feature that goes to the quarantine.
func (m *rowMaker) spare(f *feature.Feature) {
	if m.spared.all = m.spared.all || f.Garbled; f.Garbled {
		return
	}
	var property feature.Value
	var geometry, properties uint64
	for _, p := range f.Properties {
		use := m.useOf(p.Key)
		if use.isID {
			property = p.Value
		} else if use.column == nil && p.Kind != feature.Null {
			properties += signOfEntry(p.Key.Name, p.Text)
		}
	}
	if f.Problem == "" {
		geometry = xxh3.Hash(f.WKB)
	}
	switch hasID := m.target.id != nil && (m.opts.IDProperty != "" || f.ID.Kind != feature.Absent) && m.setID(f, property) == ""; {
	case !hasID:
		m.spared.signs = append(m.spared.signs, signs{0, geometry, properties})
	case m.opts.Mode == job.Sync:
		m.spared.ids = append(m.spared.ids, xxh3.Hash128(m.builder.Bytes(m.target.ID)))
	default:
		m.spared.signs = append(m.spared.signs, signs{xxh3.Hash(m.builder.Bytes(m.target.ID))})
	}
}

func (s *syncer) signsOf(row parquetrow.Row) (found signs) {
	t := s.target
	if t.ID != nil {
		id, _ := t.ID.Bytes(row)
		found[0] = xxh3.Hash(id)
	}
	if wkb, err := t.WKB(row); err == nil {
		found[1] = xxh3.Hash(wkb)
	}
	if t.properties != nil {
		for _, entry := range t.properties.Append(nil, row) {
			if !entry.Null && string(entry.Key) != s.opts.IDProperty {
				found[2] += signOfEntry(entry.Key, entry.Value)
			}
		}
	}
	return found
}

// whyIncomplete says why an extract may lack features that its sender meant it to have. It then removes nothing.
func (b *batch) whyIncomplete() string {
	if b.opts.AllowPartial {
		return "--allow-partial says that the extract may not be whole"
	}
	if s := b.sync; b.opts.Mode == job.Sync && s.unmatched > s.last.Unmatched && !b.opts.Force {
		return fmt.Sprintf("it has %s without an id, and the last extract had %d, so those may be theirs. "+
			"If they never had rows, sync once with --force", display.Count(s.unmatched, "quarantined feature"), s.last.Unmatched)
	}
	// One that the guard refuses anyway may be other data altogether, and must not even add rows.
	if s := b.sync; b.sources.IsDrop() && !b.opts.Force && (b.opts.Mode == job.Sync || s.extract.Loose) &&
		s.extract.MayLackFiles(s.last.Edition) && !s.removesTooMuch(len(s.removed)) {
		return fmt.Sprintf("it has %s where the last extract had %d, and a part may be late", display.Count(len(s.extract.Files), "file"), s.last.Files)
	}
	extensions := map[string]bool{}
	for _, c := range b.loading() {
		if extensions[path.Ext(c.Name)] = true; c.pass.spared.all {
			return fmt.Sprintf("%s has a record too broken to tell its id", c.Name)
		}
	}
	for _, c := range b.contents {
		if c.status == job.Skipped && extensions[path.Ext(c.Name)] {
			return fmt.Sprintf("%s cannot be read, and by its name it may be a part of the extract", c.Name)
		}
	}
	return ""
}

// bearers are the quarantined features and the doomed rows that have one sign.
type bearers struct {
	features int
	rows     []int64
}

// tells is false of a sign that more rows have than features, such as a common set of properties.
func (b *bearers) tells() bool { return b != nil && len(b.rows) > 0 && len(b.rows) <= b.features }

// spareBySigns takes the rows of quarantined features out of those to remove, and counts the features whose rows it cannot find.
func (s *syncer) spareBySigns(ctx context.Context, contents []*content) error {
	var features []signs
	for _, c := range contents {
		features = append(features, c.pass.spared.signs...)
	}
	bySign := map[uint64]*bearers{}
	for _, each := range features {
		for _, sign := range each {
			if sign != 0 {
				bySign[sign] = cmp.Or(bySign[sign], &bearers{})
				bySign[sign].features++
			}
		}
	}
	if len(bySign) > 0 {
		if err := s.findBearers(ctx, bySign); err != nil {
			return err
		}
	}
	stay := map[int64]bool{}
	for _, each := range features {
		i := slices.IndexFunc(each[:], func(sign uint64) bool { return bySign[sign].tells() })
		if i < 0 {
			s.unmatched++
		} else if rows := bySign[each[i]].rows; !stay[rows[0]] || !stay[rows[len(rows)-1]] {
			for _, place := range rows {
				stay[place] = true
			}
		}
	}
	s.removed = slices.DeleteFunc(s.removed, func(place int64) bool { return stay[place] })
	return nil
}

func (s *syncer) findBearers(ctx context.Context, bySign map[uint64]*bearers) error {
	slices.Sort(s.removed)
	numbers := map[*manifest.File]int64{}
	for _, place := range s.removed {
		numbers[s.files[place>>positionBits]] = place >> positionBits
	}
	var mu sync.Mutex
	options := datafile.ScanOptions{Only: s.target.newDigester().Leaves(), Budget: s.env.Budget().Part(4)}
	_, err := s.target.Scan(ctx, slices.Collect(maps.Keys(numbers)), options, func(_ int, b *datafile.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for i, row := range b.Rows {
			place := numbers[b.File]<<positionBits | b.Positions[i]
			if _, doomed := slices.BinarySearch(s.removed, place); !doomed {
				continue
			}
			for _, sign := range s.signsOf(row) {
				if those := bySign[sign]; those != nil && len(those.rows) <= those.features {
					those.rows = append(those.rows, place)
				}
			}
		}
		return nil
	})
	return err
}
