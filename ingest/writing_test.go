package ingest

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
)

// pausedWriter opens a file to add to it, and returns the function that does so and closes it.
func (s *site) pausedWriter(path string) (finish func(rest string)) {
	writer, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(s, err)
	s.Cleanup(func() { _ = writer.Close() })
	if writersOf(writer) != someWriters {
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
}
