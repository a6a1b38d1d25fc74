package expiry

import (
	"bytes"
	"context"
	"path"
	"strings"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

// On a local disk Hadoop keeps the checksums of a file x in .x.crc beside it.

// checksummed returns the name of the file that a checksum file belongs to.
func checksummed(name string) (of string, ok bool) {
	of, hidden := strings.CutPrefix(name, ".")
	of, ok = strings.CutSuffix(of, ".crc")
	return of, hidden && ok && of != ""
}

// findChecksums finds those of the dead files.
func (s *survey) findChecksums(ctx context.Context) error {
	spellings := map[string]string{}
	for key, file := range s.dead {
		if _, local := pathname.Local(key); local {
			spellings[parent(key)] = parent(file.Path)
		}
	}
	s.checksums = map[string]job.TableFile{}
	for folder, spelling := range spellings {
		names, err := s.table.Storage().Names(ctx, folder, ".")
		if err != nil && !storage.IsForbidden(err) {
			return err
		}
		for _, name := range names {
			of, ok := checksummed(name)
			if !ok || s.dead[folder+of].Path == "" {
				continue
			}
			if file, err := s.stat(ctx, spelling+name); err == nil {
				s.checksums[folder+of] = job.TableFile{Kind: job.ChecksumFile, Path: file.Path, Size: file.Size}
			} else if !isGone(err) {
				return err
			}
		}
	}
	return nil
}

// isLoneChecksum reports whether a file has Hadoop's checksums for one that is gone.
func (s *survey) isLoneChecksum(ctx context.Context, location string) (bool, error) {
	of, _ := checksummed(path.Base(location))
	if of = parent(location) + of; s.live.has(of) || s.dead[s.live.key(of)].Path != "" {
		return false, nil
	}
	if _, err := s.stat(ctx, of); !isGone(err) {
		return false, err
	}
	data, err := s.table.Storage().ReadFile(ctx, location)
	if isGone(err) {
		return false, nil
	}
	return bytes.HasPrefix(data, []byte("crc\x00")), err
}
