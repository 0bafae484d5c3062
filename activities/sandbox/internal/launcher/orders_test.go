package launcher

import (
	"go/build"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestOrdersArriveWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	text := rapid.StringMatching(`[^\x00]{0,5}`)
	rapid.Check(t, func(t *rapid.T) {
		want := Orders{
			Argv: rapid.SliceOfN(text, 1, 4).Draw(t, "argv"), Dir: text.Draw(t, "dir"), Ports: []int{0, 8080},
			Landlock: Landlock{1, 2, 3, []Grant{{text.Draw(t, "path"), rapid.Int().Draw(t, "access")}}},
		}
		data, err := want.Encode()
		require.NoError(t, err)
		got, err := decode(data)
		require.NoError(t, err)
		require.Equal(t, want, got)
		_, err = decode(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")])
		require.Error(t, err)
	})
	_, err := Orders{Env: []string{"A=\x00"}}.Encode()
	require.Error(t, err)
}

func TestImportsNothingThatInitialisesLate(t *testing.T) {
	t.Parallel()
	pkg, err := build.ImportDir(".", 0)
	require.NoError(t, err)
	require.Subset(t, []string{"errors", "slices", "strconv", "syscall", "unsafe"}, pkg.Imports)
}
