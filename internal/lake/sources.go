package lake

import (
	"encoding/json"
	"strconv"

	"github.com/geoberg/geoberg/internal/tablemeta"
)

const (
	sourcesKey     = "geoberg.sources"
	sourceCountKey = "geoberg.source-count"
	// maxNotedSources keeps the metadata file small, which every commit writes anew.
	maxNotedSources = 5
)

// NoteSources puts the number of a commit's sources into its summary, and the names of the first few.
func NoteSources(summary map[string]string, names []string) {
	if len(names) > maxNotedSources {
		summary[sourceCountKey] = strconv.Itoa(len(names))
	}
	if len(names) > 0 {
		text, _ := json.Marshal(names[:min(len(names), maxNotedSources)])
		summary[sourcesKey] = string(text)
	}
}

// SourcesOf reads what NoteSources wrote.
func SourcesOf(snapshot *tablemeta.Snapshot) (names []string, count int) {
	props := SummaryOf(snapshot).Properties
	if json.Unmarshal([]byte(props[sourcesKey]), &names) != nil {
		return nil, 0
	}
	return names, props.GetInt(sourceCountKey, len(names))
}
