package jobs

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

func showInspect(w io.Writer, call jobspec.Call[InspectOptions], r *job.InspectResult) {
	rows := display.NewColumns(w)
	if r.Files > 1 {
		rows.Add("Features", humanize.Comma(r.Features)+", in "+display.Count(r.Files, "file"))
	} else {
		rows.Add("Features", humanize.Comma(r.Features))
	}
	if r.Unusable > 0 {
		rows.Add("Unusable", fmt.Sprintf("%s; the first is %s", humanize.Comma(r.Unusable), printable(r.Problem)))
	}
	if r.Geometries > 0 {
		addGeometries(rows, r)
	}
	rows.Add("Own ids", describeIDs(r))
	rows.Add("Candidate ids", cmp.Or(listTexts(r.CandidateIDs), "none"))
	rows.Flush()

	showProperties(w, r)
	if r.MoreProperties {
		fmt.Fprintln(w, "There are more properties than inspect can list.")
	}
	if at := slices.IndexFunc(r.Properties, func(p job.Property) bool { return p.Type != "" && !p.Nested }); at >= 0 && r.Files == 0 {
		fmt.Fprintf(w, "\nThese keys are in the map. Give one a column with `geoberg table alter %s --add-column NAME:TYPE`.\n", call.Table)
	}
	for _, source := range r.Unread {
		fmt.Fprintf(w, "%s: %s: %s\n", printable(source.Source), source.Status, source.Reason)
	}
}

func addGeometries(rows display.Columns, r *job.InspectResult) {
	names := slices.Sorted(maps.Keys(r.GeometryTypes))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(r.GeometryTypes[b], r.GeometryTypes[a]) })
	for i, name := range names {
		names[i] = humanize.Comma(r.GeometryTypes[name]) + " " + name
	}
	rows.Add("Geometries", strings.Join(names, ", "))
	for _, system := range append([]job.System{r.System}, r.OtherSystems...) {
		name := cmp.Or(printable(system.CRS), "not stated, so taken as EPSG:4326")
		if len(r.OtherSystems) > 0 {
			name += ", for " + display.Count(system.Geometries, "feature")
		}
		rows.Add("CRS", name)
		var extent []byte
		for _, edge := range system.Extent {
			extent = append(feature.AppendFloat(extent, edge), ',')
		}
		rows.Add("Extent", cmp.Or(strings.TrimSuffix(string(extent), ","), "empty"))
		if system.Warning != "" {
			rows.Add("Warning", system.Warning)
		}
	}
}

func describeIDs(r *job.InspectResult) string {
	have, differ := "every feature has one", "all distinct"
	if r.WithID == 0 {
		return "none"
	} else if r.WithID < r.Features {
		have = "in " + display.Count(r.WithID, "feature")
	}
	if r.IDsRepeat {
		differ = "some repeat"
	}
	return have + "; " + differ
}

func showProperties(w io.Writer, r *job.InspectResult) {
	if len(r.Properties) == 0 {
		return
	}
	fmt.Fprintln(w)
	rows := display.NewColumns(w)
	rows.Add("PROPERTY", "TYPE", "FILLED", "EXAMPLES")
	for _, p := range r.Properties {
		typ := cmp.Or(p.Type, "-")
		if p.Nested {
			typ += " (JSON)"
		}
		rows.Add(printable(p.Name), typ, fillRate(p.FillRate), listTexts(p.Examples))
	}
	rows.Flush()
	for _, p := range r.Properties {
		if p.Hint != "" {
			fmt.Fprintf(w, "%s: %s\n", printable(p.Name), p.Hint)
		}
	}
}

// fillRate rounds down, so that only what every feature has shows as 100%.
func fillRate(share float64) string {
	if share > 0 && share < 0.001 {
		return "<0.1%"
	}
	return strconv.FormatFloat(math.Floor(share*1000+1e-9)/10, 'f', -1, 64) + "%"
}

func listTexts(texts []string) string {
	shown := make([]string, len(texts))
	for i, text := range texts {
		if shown[i] = printable(text); shown[i] == text && (strings.Contains(text, ",") || strings.TrimSpace(text) != text) {
			shown[i] = `"` + text + `"`
		}
	}
	return strings.Join(shown, ", ")
}
