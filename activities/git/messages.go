package git

import "context"

// Messages lists the messages of the commits in a range, oldest first, in about limit bytes at most.
func (r *Repo) Messages(ctx context.Context, w Work, limit int) (string, error) {
	if err := checkIDs(w.Base, w.Head); err != nil {
		return "", err
	}
	text, cut, err := r.git("log", "--reverse", "--format=%h %B", w.Base+".."+w.Head, "--").capped(ctx, limit)
	if cut {
		text = wholeLines(text) + "[later commits are left out]\n"
	}
	return text, err
}
