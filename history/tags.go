package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

const maxTagBytes = 255

// TagOptions say which tag to make or to remove.
type TagOptions struct {
	Name string `json:"name,omitempty"`
	// At is the point to tag, by default the current one.
	At string `json:"at,omitempty"`
	// Keep is how long from now expiry leaves the tag. Zero is for good.
	Keep job.Duration `json:"keep,omitempty"`
	// Move lets the name be taken from another snapshot.
	Move   bool `json:"move,omitempty"`
	Remove bool `json:"remove,omitempty"`
}

// Validate implements job.Validator. Any name that another engine has given can be removed.
func (o TagOptions) Validate() error {
	switch {
	case o.Name == "":
		return errors.New("the tag has no name; give one after the table, or list them with `geoberg table tags`")
	case o.Remove && (o.At != "" || o.Keep != 0 || o.Move):
		return errors.New("--remove takes none of --at, --keep and --move")
	case o.Remove:
		return nil
	case slices.Contains([]string{tablemeta.MainBranch, lake.Current, lake.Previous}, o.Name):
		return fmt.Errorf("%q names a point of every table; choose another name for the tag", o.Name)
	case len(o.Name) > maxTagBytes:
		return fmt.Errorf("the tag's name has %d bytes, and the limit is %d", len(o.Name), maxTagBytes)
	case !utf8.ValidString(o.Name) || strings.ContainsFunc(o.Name, unicode.IsControl) || strings.TrimSpace(o.Name) != o.Name:
		return fmt.Errorf("the tag's name %q has a control character, or a space at one end; choose another", o.Name)
	}
	return nil
}

// Tag is a name for a snapshot.
type Tag struct {
	Name string `json:"name"`
	Point
	// Expires is when expiry may remove the tag, if ever.
	Expires time.Time `json:"expires,omitzero"`
}

// TagResult reports a tag that was made or removed.
type TagResult struct {
	Tag
	// Changed is false if the tag was as wanted already.
	Changed   bool  `json:"changed"`
	MovedFrom int64 `json:"moved_from,string,omitempty"`
}

// TagsResult has a table's tags, newest snapshot first.
type TagsResult struct {
	Tags []Tag `json:"tags"`
}

// ListTags lists a table's tags.
func ListTags(_ context.Context, _ job.Env, t *lake.Table, _ struct{}) (*TagsResult, error) {
	return &TagsResult{tagsOf(t)}, nil
}

func tagsOf(t *lake.Table) []Tag {
	tags := []Tag{}
	for name, ref := range t.Metadata().Refs() {
		if ref.SnapshotRefType == tablemeta.TagRef {
			tags = append(tags, describeTag(t, name, ref))
		}
	}
	slices.SortFunc(tags, func(a, b Tag) int { return cmp.Or(b.Time.Compare(a.Time), strings.Compare(a.Name, b.Name)) })
	return tags
}

// forever is an age that no snapshot reaches, and that every engine's JSON holds exactly.
const forever = 1<<53 - 1

func describeTag(t *lake.Table, name string, ref tablemeta.SnapshotRef) Tag {
	tag := Tag{Name: name, Point: *cmp.Or(pointOf(t.Metadata().SnapshotByID(ref.SnapshotID)), &Point{Snapshot: ref.SnapshotID})}
	age := *cmp.Or(ref.MaxRefAgeMs, new(int64(t.Metadata().Properties().GetInt(tablemeta.MaxRefAgeMsKey, forever))))
	if age < math.MaxInt64/int64(time.Millisecond) {
		tag.Expires = tag.Time.Add(time.Duration(age) * time.Millisecond)
	}
	return tag
}

// SetTag makes, moves or removes a tag.
func SetTag(ctx context.Context, env job.Env, t *lake.Table, opts TagOptions) (*TagResult, error) {
	existing := lake.RefOf(t.Metadata(), opts.Name)
	if existing != nil && existing.SnapshotRefType != tablemeta.TagRef {
		return nil, fault.Errorf(fault.Usage, "%q is a branch of %s, and not a tag", opts.Name, t.Name())
	}
	var wanted *tablemeta.SnapshotRef
	result := &TagResult{Changed: true}
	switch {
	case !opts.Remove:
		var err error
		if wanted, err = opts.ref(t); err != nil {
			return nil, err
		}
		result.Tag, result.Changed = describeTag(t, opts.Name, *wanted), existing == nil || !existing.Equals(*wanted)
		if existing != nil && existing.SnapshotID != wanted.SnapshotID {
			if result.MovedFrom = existing.SnapshotID; !opts.Move {
				return nil, fault.Errorf(fault.Usage, "%s has a tag %q already, on snapshot %d; choose another name, or pass --move", t.Name(), opts.Name, existing.SnapshotID)
			}
		}
	case existing == nil:
		return nil, fault.Errorf(fault.Usage, "%s has no tag %.80q; `geoberg table tags %[1]s` lists those that it has", t.Name(), opts.Name)
	default:
		result.Tag = describeTag(t, opts.Name, *existing)
	}
	if !env.DryRun {
		if _, err := t.ChangeTag(ctx, opts.Name, wanted); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (o TagOptions) ref(t *lake.Table) (*tablemeta.SnapshotRef, error) {
	view, err := t.AsOf(o.At)
	if err != nil {
		return nil, err
	}
	snapshot := view.Metadata().CurrentSnapshot()
	if snapshot == nil {
		return nil, fault.Errorf(fault.Usage, "%s has no snapshot to tag before its first load", t.Name())
	}
	ref := &tablemeta.SnapshotRef{SnapshotID: snapshot.SnapshotID, SnapshotRefType: tablemeta.TagRef}
	// Iceberg counts a tag's age from its snapshot's commit, and takes the table's limit where the tag has none.
	if o.Keep != 0 {
		ref.MaxRefAgeMs = new(max(1, time.Now().UnixMilli()-snapshot.TimestampMs+time.Duration(o.Keep).Milliseconds()))
	} else if t.Metadata().Properties()[tablemeta.MaxRefAgeMsKey] != "" {
		ref.MaxRefAgeMs = new(int64(forever))
	}
	return ref, nil
}
