package guard

import (
	"slices"
	"strings"
)

// wrappers are programs whose arguments end in another command.
var wrappers = [...]struct {
	programs string
	valued   string // the options that take a value
	operands int    // how many come before the command
}{
	{"sudo doas pkexec run0", "-u -g -p -C -D -R -T -U --user --group --chdir", 0},
	{"env cross-env", "-u -C -P --unset --chdir", 0},
	{"command builtin nohup setsid busybox toybox caffeinate unbuffer unshare corepack", "", 0},
	{"exec", "-a", 0},
	{"time", "-f -o --format --output", 0},
	{"nice ionice", "-n -c --adjustment --class", 0},
	{"stdbuf strace ltrace", "-i -o -e", 0},
	{"timeout gtimeout", "-s -k --signal --kill-after", 1},
	{"chroot taskset chrt flock", "-w -E --timeout", 1},
	{"xvfb-run", "-n -s -f -e --server-args", 0},
	{"npx bunx pnpx uvx", "-p --package --from --with", 0},
	{"xargs", "-a -d -E -I -L -n -P -s", 0},
	{"watch", "-n --interval", 0},
	{"ssh", "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w", 1},
}

// wrapper reads the command that a program would start, and reports whether there was one.
func (r *reader) wrapper(name string, a args, io streams) bool {
	if line, found := commandOption(name, a); found {
		r.subshell(func() { r.inner(line, io) })
		return true
	}
	for _, w := range wrappers {
		if among(name, w.programs) {
			r.wrapped(name, a, a.afterOptions(w.valued).from(w.operands), io)
			return true
		}
	}
	return r.launcher(name, a, io)
}

// commandOption finds a command line that is given as an option's value.
func commandOption(name string, a args) (string, bool) {
	switch name {
	case "su", "runuser", "script":
		return a.value("-c --command")
	case "flock", "npx":
		return a[:min(3, len(a))].value("-c --command --call")
	case "env":
		return a[:min(2, len(a))].value("-S --split-string")
	}
	return "", false
}

func (r *reader) wrapped(name string, all, command args, io streams) {
	options := all[:len(all)-len(command)]
	for strings.Contains(command.first(), "=") && !among(name, "ssh watch") {
		variable, value, _ := strings.Cut(command[0], "=")
		r.vars[variable], command = value, command[1:]
	}
	switch {
	case name == "command" && options.flag("vV", ""):
		io.out.WriteString(command.first())
	case name == "xargs":
		r.run(r.withInput(command, options, io.in), streams{out: io.out})
	case among(name, "ssh watch"):
		r.subshell(func() { r.inner(strings.Join(command, " "), io) })
	default:
		r.run(command, io)
	}
}

// withInput is the command that xargs would build.
func (r *reader) withInput(command, options args, input string) args {
	if len(command) == 0 {
		return nil
	}
	items := strings.Fields(r.spend(input))
	if placeholder, found := options.value("-I"); found {
		return r.replace(command, placeholder, args(items).first())
	}
	return slices.Concat(command, items)
}

// replace fills a placeholder such as {} with a value.
func (r *reader) replace(command args, placeholder, value string) args {
	if value == "" {
		return command
	}
	filled := make(args, len(command))
	for i, word := range command {
		if r.work += strings.Count(word, placeholder) * len(value); r.work <= maxWork {
			filled[i] = strings.ReplaceAll(word, placeholder, value)
		}
	}
	return filled
}

// launcher handles the programs that start another through a subcommand.
func (r *reader) launcher(name string, a args, io streams) bool {
	var command args
	switch name {
	case "npm", "pnpm", "yarn", "bun", "bundle":
		command, _ = a.subcommand("exec dlx x")
	case "uv", "poetry", "pipenv", "pipx", "pdm", "hatch":
		command, _ = a.subcommand("run")
	case "docker", "podman", "docker-compose", "kubectl":
		if i := slices.IndexFunc(a, startsContainerCommand); i >= 0 && a[:i].has("exec run") {
			command = a[i:]
		}
	}
	r.subshell(func() { r.run(command.afterOptions("--with --package --python --project"), io) })
	return len(command) > 0
}

// startsContainerCommand picks out the command among a container tool's many options.
func startsContainerCommand(word string) bool {
	return among(word, "sh bash /bin/sh /bin/bash psql mysql mariadb dropdb")
}
