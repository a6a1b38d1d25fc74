package ingest

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/job"
)

// pausedWriter opens a file to add to it, and returns the function that does so and closes it.
func (s *site) pausedWriter(path string) (finish func(rest string)) {
	writer, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(s, err)
	s.Cleanup(func() { _ = writer.Close() })
	if !source.IsOpenForWriting(writer) {
		s.Skip("this system has no file leases")
	}
	return func(rest string) {
		_, err := writer.WriteString(rest)
		require.NoError(s, errors.Join(err, writer.Close()))
	}
}

func TestANamedFileIsWaitedFor(t *testing.T) {
	s := newSite(t)
	path := s.write("a.json", features("a"))
	finish := s.pausedWriter(path)
	time.AfterFunc(100*time.Millisecond, func() { finish(features("b")) })
	s.ingest(plain, path)
	require.Equal(t, "a b", s.ids())
}

func TestANamedFileThatStaysOpenIsRefused(t *testing.T) {
	s := newSite(t)
	path, brief := s.write("a.json", features("a")), job.IngestOptions{Settle: new(job.Duration(10 * time.Millisecond))}
	s.pausedWriter(path)
	redirected, err := os.Open(path)
	require.NoError(t, err)
	defer redirected.Close()
	s.env.Stdin = redirected
	for _, source := range []string{path, job.StdinPath} {
		result, err := s.try(brief, source)
		require.ErrorContains(t, err, "still has it open for writing")
		require.Zero(t, result.Rows)
	}
	s.ingest(job.IngestOptions{AllowPartial: true}, path)
	require.Equal(t, "a", s.ids())
}

func TestANamedFileThatGrowsDuringItsCommitIsAnError(t *testing.T) {
	s := newSite(t)
	path := s.write("a.json", features("a"))
	result, err := s.before("catalog-commit", func() { s.pausedWriter(path)(features("b")) }).try(plain, path)
	require.ErrorContains(t, err, "a.json changed after its first")
	require.EqualValues(t, 1, result.Rows)
	s.ingest(plain, path)
	require.Equal(t, "a b", s.ids())
}

func TestADropThatGrowsAfterItWasClearedLandsOnce(t *testing.T) {
	for name, configure := range map[string]func(*job.IngestOptions){
		"archived":           func(*job.IngestOptions) {},
		"archived elsewhere": func(o *job.IngestOptions) { o.Archive = o.Drop + "-archive" },
		"deleted":            func(o *job.IngestOptions) { o.DeleteLoaded = true },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			path, opts := s.drop("sub/x", features("a"), time.Hour), s.dropOptions(0)
			configure(&opts)
			var finish func(string)
			s.before("catalog-commit", func() { finish = s.pausedWriter(path) }).ingest(opts)
			require.NoFileExists(t, path)
			require.Equal(t, &job.IngestResult{}, s.ingest(opts))
			finish(features("b"))
			require.EqualValues(t, 1, s.ingest(opts).Rows)
			require.Equal(t, "a b", s.ids())
			require.Equal(t, &job.IngestResult{}, s.ingest(opts))
		})
	}
}

func TestAWatchedDropThatIsRewrittenIsRefusedAndAQuietOneIsLetGo(t *testing.T) {
	s := newSite(t)
	opts := s.dropOptions(0)
	opts.DeleteLoaded = true
	rewritten, quiet := s.drop("rewritten", features("a"), time.Hour), s.drop("quiet", features("q"), time.Hour)
	var writer *os.File
	var finishQuiet func(string)
	s.before("catalog-commit", func() {
		finishQuiet = s.pausedWriter(quiet)
		writer, _ = os.OpenFile(rewritten, os.O_WRONLY, 0)
	}).ingest(opts)
	_, err := writer.WriteString(features("b", "a"))
	require.NoError(t, errors.Join(err, writer.Close()))
	for _, name := range s.dropped() {
		require.NoError(t, os.Chtimes(opts.Drop+"/"+name, time.Time{}, time.Now().Add(-24*time.Hour)))
	}
	result := s.ingest(opts)
	require.Equal(t, 1, result.Refused)
	require.Contains(t, result.Sources[0].Reason, "rewritten after it was loaded")
	require.Equal(t, "a q", s.ids())
	require.Len(t, s.dropped(), 4, "a drop stays for as long as its writer is known to")
	finishQuiet("")
	s.ingest(opts)
	require.Regexp(t, `^\[refused/\S+-rewritten refused/\S+-rewritten.reason.txt\]$`, s.dropped())
}
