package board

import "strings"

// ThreadName names the part of a journal that belongs to a worker whom another's call has started.
func ThreadName(callKey, speaker string) string { return callKey + " " + speaker }

// Speaker is who a thread's entry is from, and the key of the call that started them. Both are
// "" for the stage's own worker.
func (e Entry) Speaker() (callKey, speaker string) {
	callKey, speaker, _ = strings.Cut(e.Thread, " ")
	return callKey, speaker
}
