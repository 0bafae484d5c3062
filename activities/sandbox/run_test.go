package sandbox

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRunReportsOutputAndStatus(t *testing.T) {
	each(t, allKinds, func(t *testing.T, r *rig) {
		result := r.sh("echo one; echo two >&2; cat; pwd; exit 3")
		require.Equal(t, "one\ntwo\n"+r.policy.Workspace+"\n", result.Output)
		require.Equal(t, 3, result.ExitCode)
		require.Equal(t, 128+9, r.sh("kill -9 $$").ExitCode)
	})
}
