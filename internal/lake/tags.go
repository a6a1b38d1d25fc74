package lake

import (
	"context"
	"fmt"
	"reflect"

	"github.com/geoberg/geoberg/internal/tablemeta"
)

// ChangeTag makes or moves a tag, or removes it for nil. It fails if another writer has changed that name since this version.
func (t *Table) ChangeTag(ctx context.Context, name string, tag *tablemeta.SnapshotRef) (*Table, error) {
	isAsWanted := func(metadata *tablemeta.Metadata) bool { return reflect.DeepEqual(RefOf(metadata, name), tag) }
	return t.update(ctx, func(fresh *Table) (*proposal, error) {
		p := &proposal{requirements: []tablemeta.Requirement{fresh.Metadata().SameRef(name)}, landed: isAsWanted}
		switch metadata := fresh.Metadata(); {
		case isAsWanted(metadata):
			return nil, nil
		case !reflect.DeepEqual(RefOf(metadata, name), RefOf(t.Metadata(), name)):
			return nil, fmt.Errorf("another writer changed %q meanwhile; look at `geoberg table tags`, and run the command again", name)
		case tag == nil:
			p.updates = []tablemeta.Update{tablemeta.RemoveRef(name)}
		case metadata.SnapshotByID(tag.SnapshotID) == nil:
			return nil, fmt.Errorf("snapshot %d expired before it could be tagged", tag.SnapshotID)
		default:
			p.updates = []tablemeta.Update{tablemeta.SetRef(name, *tag)}
		}
		return p, nil
	})
}

// RefOf returns the tag or branch of a name, or nil.
func RefOf(metadata *tablemeta.Metadata, name string) *tablemeta.SnapshotRef {
	if ref, found := metadata.Refs()[name]; found {
		return &ref
	}
	return nil
}
