package manifest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/klauspost/compress/flate"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// A container file's header and blocks, as the Avro specification defines them.
// Reading them here lets thousands of small manifests share one parsed schema. Writing them
// here lets the header have Iceberg's schema while the records are encoded by a plain one.
var (
	headerSchema = sync.OnceValue(func() *avro.Schema { return avro.MustSchemaFor[avroHeader]() })
	blockSchema  = sync.OnceValue(func() *avro.Schema { return avro.MustSchemaFor[avroBlock]() })
)

var magic = [4]byte{'O', 'b', 'j', 1}

type avroHeader struct {
	Magic [4]byte
	Meta  map[string][]byte
	Sync  [16]byte
}

type avroBlock struct {
	Count int64
	Data  []byte
	Sync  [16]byte
}

// decodeAvro calls visit with each record of a container file.
func decodeAvro[T any](data []byte, visit func(*T) error) error {
	var header avroHeader
	data, err := headerSchema().Decode(data, &header)
	if err != nil || header.Magic != magic {
		return errors.New("it is not an Avro file")
	}
	schema, err := plainSchema(string(header.Meta["avro.schema"]))
	if err != nil {
		return err
	}
	for len(data) > 0 {
		var block avroBlock
		if data, err = blockSchema().Decode(data, &block); err != nil || block.Sync != header.Sync {
			return errors.New("a block is cut short or garbled")
		}
		records, err := decompress(string(header.Meta["avro.codec"]), block.Data)
		for ; err == nil && block.Count > 0; block.Count-- {
			var record T
			if records, err = schema.Decode(records, &record); err == nil {
				err = visit(&record)
			}
		}
		if err != nil {
			return err
		}
		if len(records) > 0 {
			return errors.New("a block holds more than it counts")
		}
	}
	return nil
}

var (
	inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}
	deflaters = sync.Pool{New: func() any { w, _ := flate.NewWriter(nil, flate.BestSpeed); return w }}
	zstdCodec = sync.OnceValue(func() ocf.Codec { return ocf.MustZstdCodec(nil, nil) })
)

func decompress(codec string, block []byte) ([]byte, error) {
	switch codec {
	case "", "null":
		return block, nil
	case "deflate":
		return inflate(block)
	case "snappy":
		return ocf.SnappyCodec().Decompress(block)
	case "zstandard":
		return zstdCodec().Decompress(block)
	}
	return nil, fmt.Errorf("the Avro codec %q is not supported", codec)
}

// deflate and inflate reuse their tables, which cost more to set up than a small manifest does to pack.
func deflate(block []byte) ([]byte, error) {
	deflater := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(deflater)
	var packed bytes.Buffer
	deflater.Reset(&packed)
	if _, err := deflater.Write(block); err != nil {
		return nil, err
	}
	err := deflater.Close()
	return packed.Bytes(), err
}

func inflate(block []byte) ([]byte, error) {
	inflater := inflaters.Get().(io.Reader)
	defer inflaters.Put(inflater)
	if err := inflater.(flate.Resetter).Reset(bytes.NewReader(block), nil); err != nil {
		return nil, err
	}
	return io.ReadAll(inflater)
}

const blockBytes = 64 << 10

// encodeAvro returns a sealed container file of the records that fill adds.
func encodeAvro(schemaText string, meta map[string]string, fill func(add func(record any) error) error) ([]byte, error) {
	schema, err := plainSchema(schemaText)
	if err != nil {
		return nil, err
	}
	header := avroHeader{Magic: magic, Meta: map[string][]byte{"avro.schema": []byte(schemaText), "avro.codec": []byte("deflate")}}
	for key, value := range meta {
		header.Meta[key] = []byte(value)
	}
	rand.Read(header.Sync[:])
	file, err := headerSchema().Encode(&header)
	if err != nil {
		return nil, err
	}
	var records []byte
	block := avroBlock{Sync: header.Sync}
	flush := func() (err error) {
		if block.Data, err = deflate(records); err == nil {
			file, err = blockSchema().AppendEncode(file, &block)
		}
		records, block.Count = records[:0], 0
		return err
	}
	err = fill(func(record any) (err error) {
		block.Count++
		if records, err = schema.AppendEncode(records, record); err == nil && len(records) >= blockBytes {
			err = flush()
		}
		return err
	})
	if err == nil && block.Count > 0 {
		err = flush()
	}
	if err != nil {
		return nil, err
	}
	return sealAvro(file), nil
}

var plainSchemas, _ = lru.New[string, *avro.Schema](64)

// plainSchema parses a manifest's schema into one that has the same bytes but
// no logical types, and the same field names whichever engine wrote it.
func plainSchema(text string) (*avro.Schema, error) {
	if schema, ok := plainSchemas.Get(text); ok {
		return schema, nil
	}
	var tree any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		return nil, err
	}
	simplify(tree)
	plain, err := json.Marshal(tree)
	if err != nil {
		return nil, err
	}
	schema, err := avro.Parse(string(plain), avro.WithLaxNames(nil))
	if err == nil {
		plainSchemas.Add(text, schema)
	}
	return schema, err
}

// renamedFields are those that Java wrote under other names before Iceberg 1.5.
var renamedFields = map[string]string{
	"added_data_files_count":    "added_files_count",
	"existing_data_files_count": "existing_files_count",
	"deleted_data_files_count":  "deleted_files_count",
}

func simplify(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			simplify(child)
		}
	case map[string]any:
		delete(node, "logicalType")
		delete(node, "default")
		name, _ := node["name"].(string)
		if current, ok := renamedFields[name]; ok {
			node["name"] = current
		}
		if record, ok := node["type"].(map[string]any); ok && name == "partition" {
			namePartitionFieldsByID(record)
		}
		simplify(node["type"])
		simplify(node["items"])
		simplify(node["fields"])
	}
}

func namePartitionFieldsByID(record map[string]any) {
	fields, _ := record["fields"].([]any)
	for position, field := range fields {
		if field, ok := field.(map[string]any); ok {
			id, ok := field["field-id"].(float64)
			if !ok {
				id = float64(firstPartitionFieldID + position)
			}
			field["name"] = partitionFieldKey(int(id))
		}
	}
}

const firstPartitionFieldID = 1000

func partitionFieldKey(id int) string { return "f" + strconv.Itoa(id) }
