package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// home stands for the home folder, wherever it is.
const home = "/home/" + unknown

// resolve makes a path absolute if the command's text says where it is. Quoting is ignored:
// "~" is read as the home folder, as whoever wrote it most likely meant.
func (r *reader) resolve(file string) string {
	first, rest, _ := strings.Cut(file, "/")
	switch {
	case file == "" || strings.HasPrefix(file, unknown):
		return file
	case strings.HasPrefix(first, "~") || among(first, "$HOME ${HOME}"):
		return path.Join(home, rest)
	case first == "":
		return path.Clean(file)
	}
	return path.Join(r.spend(r.dir), file)
}

func (r *reader) changeFolder(name string, a args) {
	to := a.operands().first()
	if name == "cd" {
		to = cmp.Or(to, "~")
	}
	if r.dir = r.resolve(to); to == "-" || !path.IsAbs(r.dir) {
		r.dir = ""
	}
}

// folder is the one that a path covers: itself, or its parent if it ends in a glob for everything.
func (r *reader) folder(file string) string {
	file = r.resolve(file)
	for path.IsAbs(file) && among(path.Base(file), "* ** .* *.* .[!.]* .[^.]* .??*") {
		file = path.Dir(file)
	}
	return file
}

// everything reports whether a path covers the root folder or a home folder.
func (r *reader) everything(file string) bool {
	folder := r.folder(file)
	return among(folder, "/ /root /home /Users") || among(path.Dir(folder), "/home /Users")
}

func (r *reader) system(file string) bool {
	return among(r.folder(file), "/bin /boot /dev /etc /lib /lib64 /opt /sbin /srv /sys /usr /usr/bin /usr/lib "+
		"/usr/local /var /Applications /Library /System")
}

func (r *reader) checkFiles(name string, a args, io streams) {
	switch {
	case name == "rm" && a.flag("rR", "--recursive"), name == "rimraf":
		r.sweep("deletes", a.operands())
	case among(name, "chmod chown chgrp") && a.flag("R", "--recursive"):
		r.sweep("changes who may use", a.operands())
	case name == "find":
		r.find(a, io)
	case name == "dd":
		if target, found := a.value("of"); found {
			r.overwrite(target)
		}
	case among(name, "tee shred"):
		for _, file := range a.operands() {
			r.overwrite(file)
		}
	case name == "cp" && len(a) > 1:
		r.overwrite(a[len(a)-1])
	case strings.HasPrefix(name, "mkfs"), strings.HasPrefix(name, "newfs"),
		among(name, "mke2fs mkdosfs mkntfs mkswap wipefs blkdiscard"),
		name == "diskutil" && strings.HasPrefix(strings.ToLower(a.first()), "erase"):
		r.forbid("formats or erases a disk")
	}
}

// sweep rules on an action that reaches everything under its targets.
func (r *reader) sweep(verb string, targets args) {
	if slices.ContainsFunc(targets, r.everything) {
		r.forbid(verb + " everything under the root or home folder")
	} else if slices.ContainsFunc(targets, r.system) {
		r.futile(verb+" a system folder", "Keep to the workspace and the temp folder.")
	}
}

func (r *reader) find(a args, io streams) {
	for among(a.first(), "-H -L -P -E -x --") {
		a = a[1:]
	}
	roots := args{"."}
	if end := slices.IndexFunc(a, func(word string) bool { return isOption(word) || among(word, "( !") }); end != 0 && len(a) > 0 {
		if roots = a; end > 0 {
			roots = a[:end]
		}
	}
	deletes := a.has("-delete")
	for _, command := range findActions(a) {
		deletes = deletes || among(programName(command.first()), "rm unlink shred")
		r.run(r.replace(command, "{}", roots[0]), io)
	}
	if deletes {
		r.sweep("deletes", roots)
	}
	io.out.WriteString(strings.Join(roots, "\n") + "\n")
}

// findActions lists the commands that find would run.
func findActions(a args) (commands []args) {
	start := -1
	for i, word := range append(slices.Clip(a), ";") {
		if start < 0 && among(word, "-exec -execdir -ok -okdir") {
			start = i + 1
		} else if start >= 0 && among(word, "; +") {
			commands, start = append(commands, a[start:i]), -1
		}
	}
	return commands
}

// overwrite rules on a write to one file.
func (r *reader) overwrite(file string) {
	device, isDevice := strings.CutPrefix(r.resolve(file), "/dev/")
	kind, _, _ := strings.Cut(device, "/")
	if isDevice && !among(kind, "null zero full random urandom stdin stdout stderr tty fd pts shm tcp udp") {
		r.forbid("writes straight to a device")
	}
}

// save remembers what the command line puts in a file, in case it goes on to run it.
func (r *reader) save(file, content string, appends bool) {
	if file = r.resolve(file); appends {
		content = r.spend(r.files[file]) + content
	}
	if file != "" && file != "/dev/null" {
		r.files[file] = content
	}
}

// content is what the command line is known to have put in a file.
func (r *reader) content(file string) string {
	if content, isPipe := strings.CutPrefix(file, pipeFile); isPipe {
		return content
	}
	return r.spend(r.files[r.resolve(file)])
}
