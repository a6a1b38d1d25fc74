package datafile

import "github.com/geoberg/geoberg/internal/job"

// checkCounts holds a file's size and rows against its manifest entry.
func (p *parquetFile) checkCounts() error {
	if p.file.Rows == p.rows && p.file.Size == p.source.Size() {
		return nil
	}
	return job.Errorf(job.Corrupt, "%s has %d rows in %d bytes, but its manifest lists %d rows in %d bytes; run geoberg audit",
		p.file.Path, p.rows, p.source.Size(), p.file.Rows, p.file.Size)
}
