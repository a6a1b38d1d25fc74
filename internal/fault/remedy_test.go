package fault

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyTheOutermostRemedyIsTold(t *testing.T) {
	err := WithRemedy(Errorf(Corrupt, "a file is damaged"), "Restore it")
	err = WithRemedy(fmt.Errorf("read the ledger: %w", err), "Forget it")
	err = WithRemedy(err, "Run %s", "clear")
	require.EqualError(t, err, "read the ledger: a file is damaged. Run clear")
	require.Equal(t, Corrupt, ClassOf(err))
}
