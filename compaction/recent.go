package compaction

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tabledef"
)

const (
	// recentDays of rows stay out of the large merges, so that a query for what arrived lately skips the rest by its bounds.
	recentDays = 7
	// A partition of less than minSplitBytes costs little to read whole.
	minSplitBytes = 1 << 20
)

// arrivalColumn is a column that tells when a row came.
type arrivalColumn struct {
	id int
	// perDay is how many of its units make a day.
	perDay int64
}

func arrivalColumns(dataset *datafile.Dataset) (columns []arrivalColumn) {
	for _, name := range []string{tabledef.IngestionTime, tabledef.PartitionDate} {
		switch field, _ := dataset.Schema.FindFieldByName(name); field.Type.(type) {
		case iceberg.TimestampType, iceberg.TimestampTzType:
			columns = append(columns, arrivalColumn{field.ID, (24 * time.Hour).Microseconds()})
		case iceberg.DateType:
			columns = append(columns, arrivalColumn{field.ID, 1})
		}
	}
	return columns
}

// days returns the first and last day of a file's rows. A file that does not say is as old as can be.
func (c arrivalColumn) days(file *manifest.File) (first, last int64) {
	day := func(bound []byte) int64 {
		switch len(bound) {
		case 4:
			return int64(int32(binary.LittleEndian.Uint32(bound)))
		case 8:
			return int64(binary.LittleEndian.Uint64(bound)) / c.perDay
		}
		return math.MinInt32
	}
	return day(file.Columns.Of(c.id).Lower), day(file.Columns.Of(c.id).Upper)
}

// byAge parts files into those of the newest week, those before it, and those with rows of both, which wait until they are old.
// It goes by the first column that tells any apart: a backfill has one time of ingest, but many dates.
func (g goals) byAge(files []datafile.FileLayout) [][]datafile.FileLayout {
	for _, column := range g.arrivals {
		newest := int64(math.MinInt32)
		for _, file := range files {
			_, last := column.days(file.File)
			newest = max(newest, last)
		}
		var recent, mixed, settled []datafile.FileLayout
		var recentBytes, olderBytes int64
		for _, file := range files {
			switch first, last := column.days(file.File); {
			case first > newest-recentDays:
				recent, recentBytes = append(recent, file), recentBytes+file.File.Size
			case last > newest-recentDays:
				mixed, olderBytes = append(mixed, file), olderBytes+file.File.Size
			default:
				settled, olderBytes = append(settled, file), olderBytes+file.File.Size
			}
		}
		if len(recent) > 0 && olderBytes > max(recentBytes, minSplitBytes) {
			return [][]datafile.FileLayout{recent, mixed, settled}
		}
	}
	return [][]datafile.FileLayout{files}
}
