package plan

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ReadFile reads the plan at path, and adds the spec and design files beside it to its context.
// Those are named relative to repoRoot, and left out if they lie outside it, where no worker could read them.
// With no repoRoot they are named relative to the working directory.
func ReadFile(path, repoRoot string, o Options) (Result, error) {
	o.Name = cmp.Or(o.Name, path)
	file, err := os.Open(path)
	if err != nil {
		return Result{}, fmt.Errorf("read plan: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return Result{}, fmt.Errorf("read plan: %w", err)
	}
	result, err := Read(data, o)
	if err != nil {
		return Result{}, err
	}
	result.Context = distinct(append(result.Context, contextOf(result.Format, path, cmp.Or(repoRoot, "."))...))
	return result, nil
}

func contextOf(format, path, root string) (files []string) {
	dir, root := resolve(filepath.Dir(path)), resolve(root)
	names := neighbours(format, dir)
	if slices.Contains([]string{"speckit", "kiro", "openspec", "superpowers", "minnow", "checklist"}, format) {
		// The plan's own notes and conventions stand outside any task.
		names = append(names, filepath.Base(path))
	}
	for _, name := range names {
		if rel, err := filepath.Rel(root, filepath.Join(dir, name)); err == nil && filepath.IsLocal(rel) {
			files = append(files, filepath.ToSlash(rel))
		}
	}
	return files
}

// neighbours lists the files that the format's tool writes beside a plan, as paths from the plan's folder.
func neighbours(format, dir string) []string {
	switch format {
	case "speckit":
		return find(dir, ".", "spec.md", "plan.md", "data-model.md", "research.md", "quickstart.md", "contracts")
	case "kiro", "openspec", "checklist":
		if format == "checklist" {
			return find(dir, ".", "spec.md", "requirements.md", "design.md")
		}
		return find(dir, ".", "proposal.md", "requirements.md", "bugfix.md", "design.md", "specs")
	case "taskmaster":
		return slices.Concat(find(dir, "../docs", "prd.md", "prd.txt"), find(dir, "../scripts", "prd.md", "prd.txt"))
	}
	return nil
}

// find looks in dir/sub for names in any letter case.
func find(dir, sub string, names ...string) (found []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, sub)) // a folder that cannot be listed offers nothing
	for _, name := range names {
		if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 {
			found = append(found, filepath.Join(sub, entries[i].Name()))
		}
	}
	return found
}

// resolve makes a folder's path absolute and free of links, so that two spellings of it compare.
func resolve(dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	return dir
}
