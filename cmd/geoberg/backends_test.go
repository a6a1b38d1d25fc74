package main

import (
	"testing"

	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/io"
	"github.com/stretchr/testify/require"
)

func TestTheProgramLinksEveryBackEnd(t *testing.T) {
	require.Subset(t, catalog.GetRegisteredCatalogs(), []string{"rest", "glue", "hive"})
	require.Subset(t, io.GetRegisteredSchemes(), []string{"s3", "gs", "abfs", "abfss"})
}
