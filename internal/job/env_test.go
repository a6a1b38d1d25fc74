package job

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHoldingLeavesRoomToCollectAndNamesWhatDoesNotFit(t *testing.T) {
	tooLittle := errors.New("too little")
	env := Env{Memory: 1 << 30, Borrow: func(int64) error { return tooLittle }}
	rest, err := env.Holding(4<<20, "the files")
	require.NoError(t, err)
	require.Equal(t, env.Memory-5<<20, rest.Memory)

	env.Memory = 36 << 20
	_, err = env.Holding(8<<20, "the files")
	require.ErrorIs(t, err, tooLittle)
	require.ErrorContains(t, err, "the files take")
}
