package jobs

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
)

func TestASuffixThatPromisesAnotherFormatIsRefused(t *testing.T) {
	require.ErrorContains(t, chooseFormat(&job.ExportOptions{}, "out.XLSX"), "export writes no .xlsx files")
	require.ErrorContains(t, chooseFormat(&job.ExportOptions{}, "out.csv.gz"), "export writes no .gz files")
	require.NoError(t, chooseFormat(&job.ExportOptions{Format: job.CSVFormat}, "out.xls"))
	require.NoError(t, chooseFormat(&job.ExportOptions{}, "out.json"))
}
