package guard

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// run rules on one program and its arguments, and on any command that it would start.
func (r *reader) run(words args, io streams) {
	if len(words) == 0 {
		return
	}
	r.nested(func() {
		r.spend(strings.Join(words, " "))
		name, a := programName(words[0]), words[1:]
		r.execute(words[0], io)
		r.checkFiles(name, a, io)
		r.checkDatabase(name, a, io)
		r.checkTable(name, a)
		if !r.wrapper(name, a, io) && !r.interpreter(name, a, io) {
			r.effect(name, a, io)
		}
	})
}

// execute looks into a program that the command line itself fetched or wrote.
func (r *reader) execute(program string, io streams) {
	if stem := strings.TrimSuffix(programName(program), path.Ext(program)); deploys(stem) {
		r.ask("runs a script that deploys or publishes")
	}
	if strings.HasPrefix(program, fetched) {
		r.ask(runsFetched)
	}
	if strings.Contains(program, "/") {
		source := r.content(program)
		if first, _, _ := strings.Cut(source, "\n"); !strings.HasPrefix(first, "#!") || strings.HasSuffix(first, "sh") {
			r.subshell(func() { r.inner(source, io) })
		}
	}
}

const runsFetched = "runs code that it downloads or decodes, unseen"

// inner reads source that the command hands to a shell.
func (r *reader) inner(source string, io streams) {
	if source != "" && r.script(source, io) != nil {
		r.ask("gives a shell some text that cannot be read as bash")
	}
}

// interpreter handles the programs that run code from an argument, a file or their input.
func (r *reader) interpreter(name string, a args, io streams) bool {
	switch language := strings.TrimRight(name, "0123456789."); {
	case among(name, "sh bash zsh dash ksh ash fish csh tcsh"):
		r.subshell(func() { r.shell(a, io) })
	case among(name, "eval"):
		r.inner(strings.Join(a, " "), io)
	case among(name, "source ."):
		r.inner(r.program(a.first(), io), streams{out: io.out})
	case among(name, "trap"):
		r.subshell(func() { r.inner(a.afterOptions("").first(), io) })
	case among(language, "python perl ruby node php"):
		r.language(a, io)
	default:
		return false
	}
	return true
}

func (r *reader) shell(a args, io streams) {
	rest := a.afterOptions("-o -O --rcfile --init-file")
	switch options := a[:len(a)-len(rest)]; {
	case options.flag("n", ""): // only checks the syntax
	case options.flag("c", ""):
		for i, value := range rest.from(1) {
			r.vars[strconv.Itoa(i)] = value
		}
		r.vars["@"] = strings.Join(rest.from(2), fieldBreak)
		r.inner(rest.first(), io)
	case options.flag("s", ""):
		r.inner(io.in, streams{out: io.out})
	default:
		r.execute(path.Base(rest.first()), io)
		r.inner(r.program(rest.first(), io), streams{out: io.out})
	}
}

// program returns what is known of the code that an interpreter reads from a file or its input.
func (r *reader) program(file string, io streams) string {
	if file == "" || among(file, "- /dev/stdin") {
		return r.spend(io.in)
	}
	return r.content(file)
}

// language looks at code that is not shell only for where it came from, and for a fork bomb.
func (r *reader) language(a args, io streams) {
	if i := slices.Index(a, "-m"); i >= 0 {
		r.run(a[i+1:], io)
		return
	}
	code, inline := a.value("-c -e -E -p -r --eval")
	if !inline {
		code = r.program(a.operands().first(), io)
	}
	if strings.HasPrefix(code, fetched) {
		r.ask(runsFetched)
	}
	if among(strings.Join(strings.Fields(code), ""), "forkwhilefork forkwhile1 loop{fork} importoswhileTrue:os.fork()") {
		r.forbid("is a fork bomb")
	}
}

// effect follows what a program prints, saves or does to the working folder.
func (r *reader) effect(name string, a args, io streams) {
	printed := ""
	switch name {
	case "cd", "pushd", "popd":
		r.changeFolder(name, a)
	case "git":
		r.checkGit(a, io)
	case "echo":
		printed = decodeEscapes(strings.Join(a.afterOptions(""), " ")) + "\n"
	case "printf":
		printed = format(a.afterOptions("-v"))
	case "which":
		printed = a.operands().first()
	case "cat":
		printed = r.concatenate(a.operands(), io)
	case "tee":
		printed = io.in
		for _, file := range a.operands() {
			r.save(file, io.in, a.flag("a", "--append"))
		}
	case "curl", "wget":
		printed = r.download(name, a)
	default:
		decodes := among(name, "base64 base32 openssl xxd") && a.flag("dDr", "--decode")
		if decodes || strings.HasPrefix(io.in, fetched) && among(name, "gunzip gzip zcat xz bzip2 sed tr grep head tail") {
			printed = fetched
		}
	}
	io.out.WriteString(r.spend(printed))
}

// format is printf, for the %s that matters here.
func format(a args) string {
	var b strings.Builder
	for i, piece := range strings.Split(decodeEscapes(a.first()), "%s") {
		if i > 0 {
			b.WriteString(a.from(i).first())
		}
		b.WriteString(piece)
	}
	return b.String()
}

func (r *reader) concatenate(files args, io streams) string {
	if len(files) == 0 {
		return io.in
	}
	var b strings.Builder
	for _, file := range files {
		b.WriteString(r.program(file, io))
	}
	return b.String()
}

// download notes the files that curl or wget may save, and returns what it prints.
func (r *reader) download(name string, a args) string {
	options := "-o --output"
	if name == "wget" {
		options = "-O --output-document"
	}
	if file, named := a.value(options); named {
		r.save(file, fetched, false)
	} else if name == "wget" || a.flag("O", "--remote-name") {
		for _, url := range a.operands() {
			r.save(path.Base(url), fetched, false)
		}
	}
	return fetched + "\n"
}
