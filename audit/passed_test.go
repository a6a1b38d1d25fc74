package audit

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func overwriteWithZeros(t *testing.T, file *manifest.File) {
	t.Helper()
	path, _ := pathname.Local(file.Path)
	require.NoError(t, os.WriteFile(path, make([]byte, file.Size), 0o600))
	// A file system's clock may not have moved since the file was made.
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Second)))
}

func TestAPassedFileIsReadAgainOnceItIsOverwritten(t *testing.T) {
	for _, ofDeletes := range []bool{false, true} {
		cat, _ := newTable(t, job.TableSpec{})
		tabletest.AppendPoints(t, tabletest.Load(t, cat), good("a"), good("b"))
		tabletest.DeletePoint(t, tabletest.Load(t, cat), "b")
		require.Zero(t, run(t, cat, job.AuditOptions{}).Findings)
		require.Equal(t, 1, run(t, cat, job.AuditOptions{}).FilesSkipped)

		files, err := tabletest.Load(t, cat).Table.Files(t.Context())
		require.NoError(t, err)
		victim := files[0]
		if ofDeletes {
			victim = victim.Deletes[0]
		}
		overwriteWithZeros(t, victim)
		result := run(t, cat, job.AuditOptions{})
		require.Equal(t, map[string]int64{corruptFile: 1}, result.ByKind)
		require.Contains(t, result.Examples[0].Detail, victim.Path)
	}
}

func TestAuditIsRightWhereItsFolderIsForbidden(t *testing.T) {
	cat, warehouse := newTable(t, job.TableSpec{})
	tabletest.AppendPoints(t, tabletest.Load(t, cat), good("a"))
	fault := &laketest.Fault{Lasting: true, Match: func(call storage.Call) bool { return strings.Contains(call.Path, "/_geoberg/") }}
	bucket := laketest.Open(t, catalog.Config{Warehouse: warehouse, Intercept: fault.Intercept})
	for range 2 {
		result := run(t, bucket, job.AuditOptions{})
		require.Equal(t, 1, result.FilesChecked)
		require.Zero(t, result.Findings)
	}
	require.NotEmpty(t, fault.Failed())

	files, err := tabletest.Load(t, cat).Table.Files(t.Context())
	require.NoError(t, err)
	overwriteWithZeros(t, files[0])
	for _, findings := range []string{"", t.TempDir() + "/findings"} {
		result := run(t, bucket, job.AuditOptions{Findings: findings})
		require.Equal(t, map[string]int64{corruptFile: 1}, result.ByKind)
		require.Equal(t, findings, result.FindingsFile)
	}
}
