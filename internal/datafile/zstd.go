package datafile

import (
	"sync"

	"github.com/DataDog/zstd"
	"github.com/apache/arrow-go/v18/parquet/compress"
)

// libzstd replaces arrow-go's pure Go codec, which takes over half as long again on WKB.
type libzstd struct{}

var zstdContexts = sync.Pool{New: func() any { return zstd.NewCtx() }}

func init() { compress.RegisterCodec(compress.Codecs.Zstd, libzstd{}) }

func (c libzstd) Encode(dst, src []byte) []byte {
	return c.EncodeLevel(dst, src, compress.DefaultCompressionLevel)
}

func (libzstd) EncodeLevel(dst, src []byte, level int) []byte {
	if level == compress.DefaultCompressionLevel {
		level = 1
	}
	context := zstdContexts.Get().(zstd.Ctx)
	defer zstdContexts.Put(context)
	compressed, err := context.CompressLevel(dst, src, level)
	if err != nil {
		panic(err) // Only when memory runs out; the interface has no error.
	}
	return compressed
}

func (libzstd) CompressBound(size int64) int64 { return int64(zstd.CompressBound(int(size))) }

func (c libzstd) Decode(dst, src []byte) []byte {
	plain, err := c.DecodeWithError(dst, src)
	if err != nil {
		panic(err)
	}
	return plain
}

// DecodeWithError relies on Parquet giving each page's size, and so the size of dst.
func (libzstd) DecodeWithError(dst, src []byte) ([]byte, error) {
	if len(dst) == 0 || len(src) == 0 {
		return dst[:0], nil
	}
	context := zstdContexts.Get().(zstd.Ctx)
	defer zstdContexts.Put(context)
	n, err := context.DecompressInto(dst, src)
	if err != nil {
		return nil, err
	}
	return dst[:n], nil
}
