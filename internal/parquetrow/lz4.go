package parquetrow

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/parquet/compress"
)

// hadoopLZ4 reads the codec that Parquet calls LZ4, which Spark writes and arrow-go lacks.
// Java frames its blocks as Hadoop does. Early C++ writers gave a bare block the same name.
// geoberg writes only LZ4_RAW.
type hadoopLZ4 struct{ raw compress.Codec }

func (c hadoopLZ4) decompress(dst, src []byte) ([]byte, error) {
	if c.decodeFrames(dst, src) {
		return dst, nil
	}
	return compress.Decode(c.raw, dst, src)
}

// decodeFrames fills dst from frames, each of which is its plain size and then blocks that start with their own size.
func (c hadoopLZ4) decodeFrames(dst, src []byte) bool {
	for frame := 0; len(src) >= 4; {
		size := int(binary.BigEndian.Uint32(src))
		if src = src[4:]; frame == 0 {
			frame = size
			continue
		}
		if size > len(src) || frame > len(dst) {
			return false
		}
		block, err := compress.Decode(c.raw, dst[:frame], src[:size])
		if err != nil {
			return false
		}
		dst, src, frame = dst[len(block):], src[size:], frame-len(block)
	}
	return len(src) == 0 && len(dst) == 0
}
