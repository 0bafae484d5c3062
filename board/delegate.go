package board

import "baton/modes"

// ActDelegate is ActAdd by an agent outside Baton. It is refused wherever its tasks would have
// more freedom than the user's config gives.
const ActDelegate Action = "delegate"

// Beyond says how a board's rules are looser than the usual ones, or is "".
func (r Rules) Beyond(usual Rules) string {
	switch {
	case modes.Stricter(r.Profile, usual.Profile) != modes.Stricter(r.Profile, r.Profile):
		return "the " + string(r.Profile) + " profile"
	case r.NoReview && !usual.NoReview:
		return "no review"
	}
	return ""
}
