package parquetrow

import (
	"sync"

	"github.com/DataDog/zstd"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/geoberg/geoberg/internal/scratch"
)

// zstdContexts are libzstd's. arrow-go's pure Go zstd takes twice as long to compress WKB: see BenchmarkZstd.
var zstdContexts = sync.Pool{New: func() any { return zstd.NewCtx() }}

// compressPage returns a page as it is stored, in buf or in a larger buffer that replaces it.
func compressPage(buf *[]byte, page []byte, kind compress.Compression, level int) ([]byte, error) {
	if kind == compress.Codecs.Zstd {
		if level == compress.DefaultCompressionLevel {
			level = 1
		}
		context := zstdContexts.Get().(zstd.Ctx)
		defer zstdContexts.Put(context)
		*buf = scratch.Resize(*buf, zstd.CompressBound(len(page)))
		return context.CompressLevel(*buf, page, level)
	}
	codec, err := compress.GetCodec(kind)
	if err != nil {
		return nil, err
	}
	*buf = scratch.Resize(*buf, int(codec.CompressBound(int64(len(page)))))
	return codec.EncodeLevel(*buf, page, level), nil
}

// decompressor fills dst, which has the size that a page states, and returns the part that it used.
type decompressor func(dst, src []byte) ([]byte, error)

func decompressorOf(kind compress.Compression) (decompressor, error) {
	switch kind {
	case compress.Codecs.Zstd:
		return decompressZstd, nil
	case compress.Codecs.Lz4:
		raw, err := compress.GetCodec(compress.Codecs.Lz4Raw)
		return hadoopLZ4{raw}.decompress, err
	}
	codec, err := compress.GetCodec(kind)
	return func(dst, src []byte) ([]byte, error) { return compress.Decode(codec, dst, src) }, err
}

func decompressZstd(dst, src []byte) ([]byte, error) {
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
