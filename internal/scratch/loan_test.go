package scratch

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/fault"
)

func lend(t *testing.T, size int64) *Loan {
	loan := Lend(size)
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
	all := SetLimit(1 << 30)
	admit := func(needs, further int64) *Loan {
		loan := Admit(needs, further)
		require.NotNil(t, loan)
		t.Cleanup(loan.Return)
		return loan
	}
	large := admit(0, 0)
	require.Equal(t, all/8, large.Size())
	require.Equal(t, all*3/4, large.Widen(10*all), "it takes what is idle")
	second, third := admit(0, 0), admit(0, 1)
	require.Equal(t, all/8, second.Widen(all), "the rest is for jobs to start with")
	require.Nil(t, Admit(0, 1))
	last := admit(0, 0)
	require.Nil(t, Admit(0, 0))
	require.LessOrEqual(t, large.Size()+second.Size()+third.Size()+last.Size(), all)

	err := second.Grow(all / 2)
	require.Equal(t, fault.Transient, fault.ClassOf(err))
	require.ErrorIs(t, err, Shortage{all / 2})
	large.Return()
	require.Equal(t, all/2, admit(all/2, 0).Size())
}
