package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/storage/storagetest"
	"github.com/geoberg/geoberg/internal/transport"
	"github.com/geoberg/geoberg/test/harness"
)

// onS3 returns a site whose commands keep their tables on a new server.
func onS3(t *testing.T) (*harness.Site, *storagetest.S3) {
	t.Parallel()
	s, server := harness.New(t), storagetest.NewS3(t)
	settings, err := json.Marshal(map[string]any{
		"warehouse": storagetest.Bucket + "/warehouse", "state_dir": "state",
		"catalog": map[string]any{"type": "sqlite", "uri": s.Path("catalog.db"), "properties": server.Properties},
	})
	require.NoError(t, err)
	s.Env = []string{"GEOBERG_WAREHOUSE=", "GEOBERG_CONFIG=" + s.Write("geoberg.yaml", string(settings))}
	return s, server
}

type metered struct {
	Loaded, Replaced int
	RowsChecked      int `json:"rows_checked"`
	Traffic          transport.Traffic
}

func runMetered(s *harness.Site, args ...string) metered {
	return harness.Decode[metered](s.OK(append(args, "--json")...))
}

func TestJobsOnS3TakeFewRequests(t *testing.T) {
	s, server := onS3(t)
	for drop := range 4 {
		s.OK("ingest", "gis.a", s.Write("drop.json", featureLines(t, drop*500, 500)), "--partition-by", "bucket(16, asset_id)")
	}
	var served atomic.Int64
	server.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		served.Add(1)
		serve(w, r)
	})
	// It reads each of the 64 files once, and writes 16 data files and 32 delete files. The rest is metadata.
	upsert := runMetered(s, "ingest", "gis.a", s.Write("drop.json", featureLines(t, 250, 1500)), "--mode", "upsert")
	require.Equal(t, 1500, upsert.Replaced)
	require.Equal(t, served.Load(), upsert.Traffic.Requests)
	require.LessOrEqual(t, upsert.Traffic.Requests, int64(64+16+32+20))

	// It reads each of the 64 data and 32 delete files that are live once, and writes 16.
	require.LessOrEqual(t, runMetered(s, "compact", "gis.a").Traffic.Requests, int64(96+16+45))
	require.Equal(t, 2000, strings.Count(s.OK("export", "gis.a", "--format", "seq").Stdout, "\n"))
}

func TestALargerFileIsReadOnceInFewRanges(t *testing.T) {
	s, _ := onS3(t)
	written := runMetered(s, "ingest", "gis.a", s.Write("drop.json", featureLines(t, 0, 70_000))).Traffic.BytesSent
	require.Greater(t, written, int64(8<<20))
	audit := runMetered(s, "audit", "gis.a", "--full")
	require.Equal(t, 70_000, audit.RowsChecked)
	require.LessOrEqual(t, audit.Traffic.Requests, int64(14))
	require.InEpsilon(t, written, audit.Traffic.BytesReceived, 0.05)
}

func TestAnIdlePollCostsTheSameHoweverMuchWasArchived(t *testing.T) {
	s, server := onS3(t)
	poll := func() metered { return runMetered(s, "ingest", "gis.a", "--drop", storagetest.Bucket+"/drops") }
	server.Put("drops/north/a.json", []byte(featureLines(t, 0, 10)))
	require.Equal(t, 1, poll().Loaded)
	before := poll()
	for i := range 1000 {
		server.Put(fmt.Sprintf("drops/archive/%d/a.json", i), nil)
	}
	require.Equal(t, before, poll())
}

func TestSIGTERMEndsAJobWhoseStoreIsSilent(t *testing.T) {
	s, server := onS3(t)
	asked := make(chan struct{})
	note := sync.OnceFunc(func() { close(asked) })
	server.Intercept(func(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		note()
		<-r.Context().Done()
	})
	cmd := s.Command("ingest", "gis.a", storagetest.Bucket+"/a.json")
	require.NoError(t, cmd.Start())
	<-asked
	signalled := time.Now()
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	require.Error(t, cmd.Wait())
	require.Equal(t, 130, cmd.ProcessState.ExitCode())
	require.Less(t, time.Since(signalled), transport.DefaultTimeout/2)
}
