package guard

import (
	"slices"
	"strings"
)

// checkGit refuses a push. Commands that write a repository pass: the sandbox stops them in the
// workspace, and in a scratch repository under the temp folder they do no harm.
func (r *reader) checkGit(a args, io streams) {
	a = a.afterOptions("-C -c --git-dir --work-tree --namespace --config-env")
	switch {
	case a.first() == "push" && rewritesMain(a[1:]):
		r.forbid("forces a push to main or master")
	case among(a.first(), "push send-pack send-email"), among(a.first(), "subtree lfs") && a[1:].does("push"):
		r.futile("pushes", "Leave your changes in the workspace: Baton commits them, and the user decides what is pushed.")
	case a.first() == "submodule" && a.from(1).first() == "foreach":
		r.subshell(func() { r.inner(strings.Join(a[2:].afterOptions(""), " "), io) })
	}
}

func rewritesMain(a args) bool {
	forced := a.flag("fd", "--force") || a.has("--force-with-lease --delete")
	if a.has("--mirror") || forced && a.has("--all --branches") {
		return true
	}
	return slices.ContainsFunc(a.operands(), func(refspec string) bool {
		target := strings.TrimPrefix(refspec[strings.LastIndex(refspec, ":")+1:], "+")
		return among(strings.TrimPrefix(target, "refs/heads/"), "main master") &&
			(forced || strings.HasPrefix(refspec, "+") || strings.HasPrefix(refspec, ":"))
	})
}
