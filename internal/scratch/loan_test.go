package scratch

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/fault"
)

func lend(t *testing.T, share int64) *Loan {
	loan, err := Lend(t.Context(), share)
	require.NoError(t, err)
	t.Cleanup(loan.Return)
	return loan
}

func TestARefusalNamesABudgetThatIsEnough(t *testing.T) {
	for _, size := range []int64{129 << 20, 500 << 20, 3 << 30} {
		loan := lend(t, SetLimit(256<<20))
		require.ErrorContains(t, loan.Grow(size), fmt.Sprintf("--memory %dMiB", budgetFor(size)>>20))
		require.GreaterOrEqual(t, SetLimit(budgetFor(size)), size)
		require.Less(t, SetLimit(budgetFor(size)-64<<20), size)
		loan.Return()
	}
}

func TestJobsTogetherStayWithinTheBudget(t *testing.T) {
	sixteenth := SetLimit(1<<30) / 16
	status, compaction := lend(t, sixteenth), lend(t, 6*sixteenth)
	require.Equal(t, fault.Transient, fault.ClassOf(status.Grow(11*sixteenth)))
	require.NoError(t, status.Grow(6*sixteenth))
	require.Equal(t, 4*sixteenth, lend(t, 7*sixteenth).Size(), "what is left")

	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, err := Lend(stopped, 2*sixteenth)
	require.ErrorIs(t, err, context.Canceled, "it waits")

	status.Return()
	compaction.Return()
	require.Equal(t, 2*sixteenth, lend(t, 2*sixteenth).Size())
}
