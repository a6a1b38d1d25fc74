package lake

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// A companion is a table in which geoberg keeps its records of another table.
var (
	companionName = regexp.MustCompile(`\.geoberg_[0-9a-f]{8}_[a-z0-9_]+$`)
	// unportable matches what some catalog refuses in a name.
	unportable = regexp.MustCompile(`[^a-z0-9]+`)
)

// IsCompanion reports whether a table's name is that of a companion.
func IsCompanion(name string) bool { return companionName.MatchString(name) }

// HiddenName is the name of one of geoberg's own tables, beside a table whose name it recalls. The mark has 8 hex digits.
func HiddenName(name, mark, prefix string) string {
	namespace, short := catalog.SplitName(name)
	short = cmp.Or(strings.Trim(unportable.ReplaceAllString(strings.ToLower(short), "_"), "_"), "table")
	return fmt.Sprintf("%s.geoberg_%.8s_%s%.60s", namespace, mark, prefix, short)
}

// CompanionName is the name for a new companion. It holds some of the table's UUID, so that a later
// table of the same name gets another. Generations count from 1, and each takes over from a damaged one.
func (t *Table) CompanionName(generation int) string {
	name := HiddenName(t.name, t.Metadata().TableUUID().String(), "")
	if generation > 1 {
		name += fmt.Sprint("_", generation)
	}
	return name
}

// LedgerProperty holds the head of a table's ledger, as JSON.
const LedgerProperty = "geoberg.ledger"

// NeededCompanion returns the name, without its namespace, of the companion that the table's ledger relies on, if any.
func (t *Table) NeededCompanion() string {
	var head struct{ Table, Companion string }
	if json.Unmarshal([]byte(t.Metadata().Properties()[LedgerProperty]), &head) != nil ||
		head.Table != t.Metadata().TableUUID().String() || !IsCompanion(head.Companion) {
		return ""
	}
	_, short := catalog.SplitName(head.Companion)
	return short
}

// Companions returns the names of the table's companions, of all generations and in any namespace.
func (t *Table) Companions(ctx context.Context) (own []string, err error) {
	names, err := t.Neighbours(ctx)
	if err != nil {
		return nil, err
	}
	id := t.Metadata().TableUUID().String()
	for _, name := range names {
		if !IsCompanion(name) || !strings.Contains(name, ".geoberg_"+id[:8]+"_") {
			continue
		}
		// Two UUIDs can start alike, but a companion's comment has all of its owner's.
		switch other, err := t.Neighbour(ctx, name); {
		case !isPermanent(err):
			return nil, err
		case err != nil, strings.Contains(other.Metadata().Properties()["comment"], id), strings.HasSuffix(name, "."+t.NeededCompanion()):
			own = append(own, name)
		}
	}
	return own, nil
}

// LoadCompanion loads a companion by the name that it was given. Renames may have taken it to the
// namespace that t is in now or, if one was interrupted or made by another engine, to any other.
func (t *Table) LoadCompanion(ctx context.Context, name string) (*Table, error) {
	if t.catalog == nil {
		return nil, errDetached
	}
	own := Catalog{backend: t.catalog}
	companion, err := own.Load(ctx, name)
	if !errors.Is(err, catalog.ErrNoTable) {
		return companion, err
	}
	namespace, _ := catalog.SplitName(t.name)
	_, short := catalog.SplitName(name)
	if companion, err = own.Load(ctx, namespace+"."+short); !errors.Is(err, catalog.ErrNoTable) {
		return companion, err
	}
	names, listErr := t.Neighbours(ctx)
	if !isPermanent(listErr) {
		return nil, listErr
	}
	if i := slices.IndexFunc(names, func(other string) bool { return strings.HasSuffix(other, "."+short) }); i >= 0 {
		return own.Load(ctx, names[i])
	}
	return nil, err
}

// CreateCompanion makes an unpartitioned companion, unless another process has.
// If the catalog cannot place it, it goes beside t. Inside, it would be taken for t's orphans.
func (t *Table) CreateCompanion(ctx context.Context, name string, schema *iceberg.Schema, props iceberg.Properties) (*Table, error) {
	created, err := t.catalog.Create(ctx, name, "", schema, *iceberg.UnpartitionedSpec, props)
	if err != nil && !errors.Is(err, catalog.ErrTableExists) && fault.ClassOf(err) != fault.Transient {
		home := strings.TrimRight(t.Metadata().Location(), "/")
		_, short := catalog.SplitName(name)
		beside := home[:strings.LastIndexByte(home, '/')+1] + short
		created, err = t.catalog.Create(ctx, name, beside, schema, *iceberg.UnpartitionedSpec, props)
	}
	if errors.Is(err, catalog.ErrTableExists) {
		return t.LoadCompanion(ctx, name)
	} else if err != nil {
		return nil, fmt.Errorf("create %s: %w", name, err)
	}
	return newTable(t.catalog, name, created), nil
}

// SetProperties commits what prepare returns, as Change.Prepare does, with no snapshot.
// A REST catalog does not compare properties, so there a commit that was prepared earlier can replace them.
func (t *Table) SetProperties(ctx context.Context, prepare func(context.Context, *Table) (iceberg.Properties, error)) (*Table, error) {
	c := commit{Prepare: prepare}
	return t.update(ctx, func(fresh *Table) (*proposal, error) {
		updates, err := c.prepare(ctx, fresh)
		if err != nil || len(updates) == 0 {
			return nil, err
		}
		return fresh.proposeUpdates([]tablemeta.Requirement{fresh.Metadata().SameRef(tablemeta.MainBranch)}, updates)
	})
}
