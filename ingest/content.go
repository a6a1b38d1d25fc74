package ingest

import (
	"encoding/hex"

	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
)

// file is an open file with what one batch finds out about it.
type file struct {
	*source.File
	// retried is the quarantined features that stand in for a source.
	retried  *quarantined
	contents []*content
	status   job.SourceStatus
	reason   string
}

// content is the same for one of the file's contents.
type content struct {
	*source.Content
	file *file
	// index is its place in the batch.
	index int
	history
	// fingerprints is set in a copy that is read only to look for its features in the table.
	fingerprints *fingerprints

	// pass is the latest, and nil if the content has not been read.
	pass    *pass
	refusal *feature.Refusal
	status  job.SourceStatus
}

// idPrefix starts a derived id. It waits for the whole content.
func (c *content) idPrefix() []byte {
	hash := c.AwaitHash()
	return append(hex.AppendEncode(nil, hash[:8]), '-')
}

func (c *content) tooLarge() *feature.Refusal {
	if c.Size() > source.MaxSize {
		return &feature.Refusal{Reason: "its text is larger than the limit of 1 TiB; split it"}
	}
	return nil
}
