package daemon

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

func TestAClientCannotSteerWritesOrDeletesByProperty(t *testing.T) {
	f := started(t, "")
	for key, value := range map[string]string{
		"write.data.path": "out", "write.metadata.path": "", "write.object-storage.path": "out", "write.folder-storage.path": "out",
		"write.location-provider.impl": "a.B", "Location": "out", "metadata_location": "out", "s3.endpoint": "http://127.0.0.1:1",
		"gc.enabled": "true", "geoberg.ledger": "{}",
	} {
		properties := map[string]string{key: value}
		for _, req := range []jobs.Request{
			{Kind: job.Alter, Options: &job.AlterOptions{SetProperties: properties}},
			{Kind: job.Create, Options: &jobs.CreateOptions{Spec: job.TableSpec{Properties: properties}}},
			{Kind: job.Ingest, Options: &jobs.IngestOptions{Create: job.TableSpec{Properties: properties}}},
		} {
			req.Table = "gis.a"
			_, err := f.Submit(t.Context(), req, "", nil)
			require.ErrorContains(t, err, "property "+key+": refused")
		}
	}
	require.Empty(t, f.calls)

	harmless := map[string]string{"gc.enabled": "false", "geoberg.geoparquet": "off", "source.path": "a", "write.target-file-size-bytes": "9"}
	_, err := f.Submit(t.Context(), jobs.Request{Kind: job.Alter, Table: "gis.a", Options: &job.AlterOptions{SetProperties: harmless}}, "", nil)
	require.NoError(t, err)
}

func TestAClientCannotDeleteRegisteredFiles(t *testing.T) {
	f := started(t, "")
	req := jobs.Request{Kind: job.Expire, Table: "gis.a", Options: &job.ExpireOptions{DeleteRegistered: true}}
	_, err := f.Submit(t.Context(), req, "", nil)
	require.ErrorContains(t, err, "--delete-registered: refused")
	req.DryRun = true
	_, err = f.Submit(t.Context(), req, "", nil)
	require.NoError(t, err)
}

func TestAnInterruptedClientLearnsThatItsCommitMayHaveLanded(t *testing.T) {
	f := started(t, "")
	ctx, interrupt := context.WithCancel(t.Context())
	heard, env := make(chan struct{}), quietEnv()
	env.Progress = func(job.Progress) { close(heard) }
	wait := f.attach(ctx, jobs.Request{Kind: job.Compact, Table: "gis.a"}, env)
	running := f.expect(job.Compact, "gis.a")
	running.answer <- func() (any, error) {
		running.env.Report(job.Progress{Stage: "commit"})
		<-running.ctx.Done()
		return nil, catalog.ErrUnknownOutcome
	}
	receive(t, heard)
	interrupt()
	record, err := wait()
	require.NoError(t, err)
	require.Equal(t, admin.Cancelled, record.State)
	require.Contains(t, record.Error, "cancelled on request; the commit may or may not have landed")
}
