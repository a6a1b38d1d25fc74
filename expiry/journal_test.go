package expiry

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

func (f *fixture) journals() []string {
	return must(filepath.Glob(onDisk(journalFolder(f.table())) + "/*"))
}

func TestDamagedJournalDeletesNothing(t *testing.T) {
	f := newFixture(t, nil)
	dead, uncommitted := f.append(f.plant(f.path("data/0.parquet"))), f.plant(f.path("data/1.parquet"))
	f.rewrite()
	_, err := f.tryExpire(allOld, false, (&laketest.Fault{Match: laketest.Op("delete"), Lasting: true}).Intercept)
	require.Error(t, err)
	path := f.journals()[0]
	require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(must(os.ReadFile(path))), dead, uncommitted, 1)), 0o644))

	assert.Zero(t, f.expire(job.ExpireOptions{}).FilesDeleted)
	f.exist(uncommitted)
	assert.Empty(t, f.journals())
}

func TestJournalWithoutAChecksumIsFinishedWithinTodaysRules(t *testing.T) {
	f := newFixture(t, nil)
	live, dead, other, original := f.append(f.newFile()), f.newFile(), f.newFile(), f.plant(t.TempDir()+"/a.parquet")
	left := journal{Version: 1, Snapshots: []int64{1}, Files: []job.TableFile{{Path: live, Size: 7}, {Path: dead, Size: 7}, {Path: other, Size: 8}, {Path: original, Size: 7}}}
	require.NoError(t, f.table().Storage().WriteFile(t.Context(), journalFolder(f.table())+"/OLD.json", must(json.Marshal(left))))
	f.expire(job.ExpireOptions{})
	f.gone(dead)
	f.exist(live, other, original)
}

func TestExpiryNeedsNoJournal(t *testing.T) {
	for name, fault := range map[string]*laketest.Fault{
		"full disk": {Err: syscall.ENOSPC, Match: func(call storage.Call) bool {
			return call.Op == "write-file" && strings.Contains(call.Path, pathname.StateFolder)
		}},
		"table bucket": {Err: fs.ErrPermission, Match: func(call storage.Call) bool {
			return call.Op == "list" || strings.Contains(call.Path, pathname.StateFolder)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nil)
			dead := f.append(f.newFile())
			live := f.rewrite()
			fault.Lasting = true
			assert.Equal(t, 1, must(f.tryExpire(allOld, false, fault.Intercept)).SnapshotsExpired)
			assert.NotEmpty(t, fault.Failed())
			f.gone(dead)
			f.exist(live)
		})
	}
}

func TestDiskTooFullToCommit(t *testing.T) {
	for name, recovers := range map[string]bool{"until files are deleted": true, "for good": false} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nil)
			replaced, orphan := f.append(f.newFile()), f.newFile()
			live := f.rewrite()
			versions := loggedVersions(f.table())
			var freed atomic.Bool
			result, err := f.tryExpire(everything, false, func(call storage.Call, do func() error) error {
				if call.Op == "delete" && slices.Contains([]string{orphan, versions[0]}, "file://"+onDisk(call.Path)) {
					freed.Store(recovers)
				}
				if call.Op == "write-file" && !freed.Load() {
					return syscall.ENOSPC
				}
				return do()
			})
			f.gone(orphan, versions[0])
			f.exist(live, versions[1], versions[2])
			if recovers {
				require.NoError(t, err)
				f.gone(replaced)
			} else {
				require.ErrorIs(t, err, syscall.ENOSPC)
				assert.Equal(t, 2, result.FilesDeleted)
				f.exist(replaced)
			}
		})
	}
}
