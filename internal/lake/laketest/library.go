package laketest

import (
	"encoding/json"
	"strings"
	"testing"

	iceio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/lake"
)

// Library opens a version with iceberg-go, which shares no metadata, manifest, delete or row code with geoberg.
func Library(tbl *lake.Table) *table.Table {
	metadata, err := table.ParseMetadataBytes(tbl.Metadata().JSON())
	if err != nil {
		panic(err)
	}
	return table.New(strings.Split(tbl.Name(), "."), metadata, tbl.MetadataLocation(), iceio.LoadFSFunc(nil, "/"), nil)
}

// Edit has iceberg-go change the current metadata file in place, in ways that only other engines offer.
func Edit(t testing.TB, tbl *lake.Table, updates ...table.Update) *lake.Table {
	t.Helper()
	metadata, err := table.UpdateTableMetadata(Library(tbl).Metadata(), updates, "")
	require.NoError(t, err)
	text, err := json.Marshal(metadata)
	require.NoError(t, err)
	require.NoError(t, tbl.Storage().WriteFile(t.Context(), tbl.MetadataLocation(), text))
	edited, err := tbl.Neighbour(t.Context(), tbl.Name())
	require.NoError(t, err)
	return edited
}
