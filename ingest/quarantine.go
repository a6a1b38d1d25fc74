package ingest

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parallel"
)

// A quarantine file has a header line, then for each feature a line that describes it, its source text
// byte for byte, and a line break. It is named HASH-BATCH, and counts only while the ledger has that pair.
const (
	quarantineFolder  = "quarantine"
	quarantineSuffix  = ".quarantine"
	quarantineVersion = 1
)

type quarantineHeader struct {
	Version  int     `json:"v"`
	Source   string  `json:"source"`
	Features int64   `json:"features"`
	Reading  reading `json:"reading"`
}

func (c *commit) writeQuarantine(ctx context.Context) error {
	texts := slices.DeleteFunc(slices.Clone(c.contents), func(text *content) bool { return text.pass.quarantined == 0 })
	paths := make([]string, len(texts))
	for i, text := range texts {
		paths[i] = c.target.Table.StatePath(quarantineFolder, fmt.Sprintf("%x-%s%s", text.hash, c.id, quarantineSuffix))
	}
	c.state = append(c.state, paths...)
	return parallel.Each(ctx, len(texts), 4*parallel.Workers(), func(ctx context.Context, _, i int) error {
		out, err := c.target.Table.Storage().Create(ctx, paths[i])
		if err == nil {
			err = texts[i].pass.copyRejected(out, readingOf(c.opts))
			err = cmp.Or(err, out.Close())
		}
		if err != nil {
			return fmt.Errorf("quarantine the features of %s: %w", texts[i].name, err)
		}
		return nil
	})
}

func (p *pass) copyRejected(out io.Writer, how reading) error {
	buffered := bufio.NewWriterSize(out, 64<<10)
	encoder := json.NewEncoder(buffered)
	if err := encoder.Encode(quarantineHeader{quarantineVersion, p.examples[0].Source, p.quarantined, how}); err != nil {
		return err
	}
	decoder := json.NewDecoder(p.rejected.section(0))
	for range p.quarantined {
		var feature job.QuarantinedFeature
		if err := decoder.Decode(&feature); err != nil {
			return err
		}
		if err := encoder.Encode(p.atOrigin(feature)); err != nil {
			return err
		}
		if _, err := io.CopyN(buffered, io.NewSectionReader(p.text, feature.Offset, feature.Size), feature.Size); err != nil {
			return err
		}
		if err := buffered.WriteByte('\n'); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// quarantineFile holds the features of one text that could not be stored.
type quarantineFile struct {
	lake.Object
	storage lake.Storage
	// counts is false for a file whose commit never landed, was rolled back, or has been tried again.
	counts bool
	// The rest is set by read.
	source   string
	features int64
	reading  reading
}

// retryHash stands for the file in the ledger once its features have been tried again.
func (q *quarantineFile) retryHash() contentHash {
	return xxh3.HashString128(path.Base(q.Path)).Bytes()
}

// listQuarantine returns a table's quarantine files, oldest first.
func listQuarantine(ctx context.Context, t *lake.Table) ([]*quarantineFile, error) {
	loaded, err := loadLedger(ctx, t, nil)
	if err != nil {
		return nil, err
	}
	var files []*quarantineFile
	for object, err := range t.Storage().List(ctx, t.StatePath(quarantineFolder)) {
		if err != nil {
			return nil, err
		}
		name, ours := strings.CutSuffix(path.Base(object.Path), quarantineSuffix)
		hashText, batchText, _ := strings.Cut(name, "-")
		if hash, err := hex.DecodeString(hashText); ours && err == nil && len(hash) == len(contentHash{}) {
			q := &quarantineFile{Object: object, storage: t.Storage()}
			q.counts = loaded.loadedBy(contentHash(hash), batchText) && !loaded.has(q.retryHash())
			files = append(files, q)
		}
	}
	slices.SortFunc(files, func(a, b *quarantineFile) int {
		return cmp.Or(a.ModTime.Compare(b.ModTime), cmp.Compare(a.Path, b.Path))
	})
	return files, nil
}

// errEnough ends the reading of a quarantine file early.
var errEnough = errors.New("enough")

// read visits the file's features, if its source's name contains filter. A file that has just been cleared is empty.
func (q *quarantineFile) read(ctx context.Context, filter string, visit func(job.QuarantinedFeature, io.Reader) error) error {
	object, err := q.storage.Open(ctx, q.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer object.Close()
	in := bufio.NewReader(readInLargeParts(object))
	decodeLine := func(into any) error {
		line, err := in.ReadBytes('\n')
		if err == nil {
			err = json.Unmarshal(line, into)
		}
		if err != nil {
			return fmt.Errorf("read %s: %w", q.Path, err)
		}
		return nil
	}
	var header quarantineHeader
	if err := decodeLine(&header); err != nil {
		return err
	}
	if header.Version != quarantineVersion {
		return fmt.Errorf("%s has version %d, which this geoberg cannot read; upgrade it", q.Path, header.Version)
	}
	if !strings.Contains(header.Source, filter) {
		return nil
	}
	q.source, q.features, q.reading = header.Source, header.Features, header.Reading
	for range header.Features {
		var feature job.QuarantinedFeature
		if err := cmp.Or(decodeLine(&feature), ctx.Err()); err != nil {
			return err
		}
		text := &io.LimitedReader{R: in, N: feature.Size}
		if err := visit(feature, text); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
		if _, err := in.Discard(int(text.N) + 1); err != nil {
			return fmt.Errorf("read %s: %w", q.Path, err)
		}
	}
	return nil
}

// writeLine writes a quarantined feature as one line that can be ingested, with the crs that its file gave it.
func writeLine(out io.Writer, feature job.QuarantinedFeature, text io.Reader) error {
	line := make([]byte, feature.Size, feature.Size+1)
	if _, err := io.ReadFull(text, line); err != nil {
		return err
	}
	for i, c := range line {
		if c == '\n' || c == '\r' {
			line[i] = ' '
		}
	}
	if crs := geojson.AppendCRS([]byte{'{'}, feature.SRID); feature.SRID > 0 && bytes.HasPrefix(line, crs[:1]) && !bytes.HasPrefix(line, crs) {
		if _, err := out.Write(crs); err != nil {
			return err
		}
		line = line[1:]
	}
	_, err := out.Write(append(line, '\n'))
	return err
}
