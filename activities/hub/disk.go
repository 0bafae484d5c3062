package hub

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// minFree is the room below which boards pause, while there is still enough to record that.
const minFree = 100 << 20

// diskTrouble says that the state folder's disk is nearly full, or is "".
func (h *Hub) diskTrouble() string {
	var disk unix.Statfs_t
	if unix.Statfs(h.Dir, &disk) != nil || disk.Blocks == 0 {
		return ""
	}
	if free := disk.Bavail * uint64(disk.Bsize); free < minFree {
		return fmt.Sprintf("the disk that holds %s has only %d MB free; make room (`baton clean` shows what Baton can spare), then resume", h.Dir, free>>20)
	}
	return ""
}
