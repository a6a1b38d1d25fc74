package parquetrow

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/stretchr/testify/require"
)

// polygonPage is a page of WKB-like rings, whose neighbouring coordinates share their leading bytes.
func polygonPage() (page []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for x, y := 10.0, 50.0; len(page) < 230<<10; x, y = x+random.Float64()/1000, y+random.Float64()/1000 {
		ring := []byte{1, 3, 0, 0, 0, 1, 0, 0, 0, 8, 0, 0, 0}
		for i := range 16 {
			coordinate := []float64{x, y}[i%2] + random.Float64()/10_000
			ring = le.AppendUint64(ring, math.Float64bits(math.Round(coordinate*1e7)/1e7))
		}
		page = AppendByteArray(page, ring)
	}
	return page
}

// BenchmarkZstd sets libzstd beside the codec that arrow-go has.
func BenchmarkZstd(b *testing.B) {
	page, buf := polygonPage(), []byte{}
	pure, err := compress.GetCodec(compress.Codecs.Zstd)
	require.NoError(b, err)
	stored, err := compressPage(new([]byte), page, compress.Codecs.Zstd, 1)
	require.NoError(b, err)
	room := make([]byte, 2*len(page))
	for name, work := range map[string]func() ([]byte, error){
		"compress/libzstd":    func() ([]byte, error) { return compressPage(&buf, page, compress.Codecs.Zstd, 1) },
		"compress/arrow-go":   func() ([]byte, error) { return pure.EncodeLevel(room, page, 1), nil },
		"decompress/libzstd":  func() ([]byte, error) { return decompressZstd(room[:len(page)], stored) },
		"decompress/arrow-go": func() ([]byte, error) { return compress.Decode(pure, room[:len(page)], stored) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			var result []byte
			for b.Loop() {
				if result, err = work(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(result)), "bytes")
		})
	}
}
