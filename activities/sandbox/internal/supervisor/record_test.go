package supervisor

import (
	"bytes"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestClipKeepsBothEndsHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var clip Clip
		var all []byte
		for i, size := range rapid.SliceOfN(rapid.IntRange(0, 45_000), 0, 8).Draw(t, "sizes") {
			chunk := bytes.Repeat([]byte{byte(i)}, size)
			_, _ = clip.Write(chunk)
			all = append(all, chunk...)
		}
		got := clip.Bytes()
		if len(all) <= headSize+tailSize {
			require.True(t, bytes.Equal(all, got))
			return
		}
		require.True(t, bytes.HasPrefix(got, all[:headSize]) && bytes.HasSuffix(got, all[len(all)-tailSize:]))
		require.Less(t, len(got), headSize+tailSize+50)
	})
}

func TestLargestRecordFitsTheReservedRoom(t *testing.T) {
	t.Parallel()
	file, err := os.Create(filepath.Join(t.TempDir(), "record"))
	require.NoError(t, err)
	defer file.Close()
	read := func() Record {
		record, err := ReadRecord(file)
		require.NoError(t, err)
		return record
	}
	require.Equal(t, Unclaimed, read().State)
	require.NoError(t, claim(file))
	require.Equal(t, Started, read().State)

	largest := Record{Exited, 255, slices.Repeat([]string{strings.Repeat("h", maxHostLength)}, maxRefused), 1 << 60, make([]byte, headSize+tailSize+50)}
	require.NoError(t, largest.write(file))
	require.Equal(t, largest, read())

	require.NoError(t, file.Truncate(recordSize/2))
	require.Equal(t, Record{State: Started}, read(), "a damaged record must not look finished or new")
}

// Each of these would make every command wait for the initialisation of most of the binary.
func TestImportsNothingThatInitialisesLate(t *testing.T) {
	t.Parallel()
	linux := build.Default
	linux.GOOS = "linux"
	pkg, err := linux.ImportDir(".", 0)
	require.NoError(t, err)
	for _, path := range pkg.Imports {
		require.NotRegexp(t, `^(net|crypto)|\.`, path)
	}
}
