package parquetrow

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/stretchr/testify/require"
)

func residentBytes(b *testing.B) int {
	text, err := os.ReadFile("/proc/self/statm")
	require.NoError(b, err)
	pages, err := strconv.Atoi(strings.Fields(string(text))[1])
	require.NoError(b, err)
	return pages * os.Getpagesize()
}

// BenchmarkLargePage reports how much of a page of 256 MiB is resident at worst while it is decompressed.
func BenchmarkLargePage(b *testing.B) {
	page := polygonPage()
	part, err := compressPage(new([]byte), page, compress.Codecs.Zstd, 1)
	require.NoError(b, err)
	parts := 256 << 20 / len(page)
	stored := bytes.Repeat(part, parts)
	for name, timed := range map[string]bool{"timer": true, "no timer": false} {
		b.Run(name, func(b *testing.B) {
			before, peak := residentBytes(b), 0
			for b.Loop() {
				pages := &pageMemory{limit: 1, spillDir: b.TempDir()}
				buf := pages.Allocate(parts * len(page))
				for !timed && !pages.trim.Stop() {
					time.Sleep(trimInterval / 4) // It has fired, and is about to be set again.
				}
				done := make(chan error, 1)
				go func() {
					_, err := decompressZstd(buf, stored)
					done <- err
				}()
				for len(done) == 0 {
					peak = max(peak, residentBytes(b)-before)
					time.Sleep(time.Millisecond)
				}
				require.NoError(b, <-done)
				pages.release()
			}
			b.ReportMetric(float64(peak>>20), "peak-MiB")
		})
	}
}
