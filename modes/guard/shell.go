package guard

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// streams carries what is known to flow into and out of a command.
type streams struct {
	in  string
	out *strings.Builder
}

// function counts a shell function's calls to itself.
type function struct {
	name   string
	calls  int
	forked bool
}

// script reads shell source. The statements before a syntax error count, as bash would run them.
func (r *reader) script(source string, io streams) error {
	if mostOpen(r.spend(source)) > maxOpen || r.work > maxWork {
		r.tooIntricate()
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if file != nil {
		r.children(file, io)
	}
	return err
}

func mostOpen(source string) (most int) {
	open := 0
	for _, c := range []byte(source) {
		switch c {
		case '(', '{', '[':
			open++
			most = max(most, open)
		case ')', '}', ']':
			open = max(0, open-1)
		}
	}
	return most
}

// children reads the statements and words inside a node that has no meaning of its own here.
func (r *reader) children(node syntax.Node, io streams) {
	r.nested(func() {
		syntax.Walk(node, func(child syntax.Node) bool {
			switch child := child.(type) {
			case *syntax.Stmt:
				r.statement(child, io)
			case *syntax.Word:
				r.text(child)
			case *syntax.Assign:
				r.assign(child)
			default:
				return true
			}
			return false
		})
	})
}

func (r *reader) statement(s *syntax.Stmt, io streams) {
	var saved *syntax.Redirect
	var target string
	for _, redirect := range s.Redirs {
		if file := r.redirect(redirect, &io); file != "" {
			saved, target, io.out = redirect, file, &strings.Builder{}
		}
	}
	r.alongside(s.Background, func() { r.command(s.Cmd, io) })
	if saved != nil {
		r.save(target, io.out.String(), saved.Op == syntax.AppOut)
	}
}

// redirect applies a redirection of input, and returns the file if it is one of standard output.
func (r *reader) redirect(redirect *syntax.Redirect, io *streams) string {
	word := r.text(redirect.Word)
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		io.in = r.text(redirect.Hdoc)
	case syntax.WordHdoc:
		io.in = word
	case syntax.RdrIn:
		io.in = r.content(word)
	case syntax.DplIn, syntax.DplOut:
	default:
		r.overwrite(word)
		if redirect.N == nil || redirect.N.Value == "1" {
			return word
		}
	}
	return ""
}

func (r *reader) alongside(concurrent bool, read func()) {
	was := r.concurrent
	r.concurrent = was || concurrent
	read()
	r.concurrent = was
}

func (r *reader) command(cmd syntax.Command, io streams) {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		r.call(cmd, io)
	case *syntax.BinaryCmd:
		r.binary(cmd, io)
	case *syntax.Subshell:
		r.subshell(func() { r.children(cmd, io) })
	case *syntax.FuncDecl:
		r.declare(cmd, io)
	case *syntax.ForClause:
		r.loop(cmd, io)
	default:
		r.children(cmd, io)
	}
}

func (r *reader) call(cmd *syntax.CallExpr, io streams) {
	words := r.fields(cmd.Args)
	for _, assignment := range cmd.Assigns {
		r.assign(assignment)
	}
	if f := r.function; f != nil && len(words) > 0 && words[0] == f.name {
		f.calls, f.forked = f.calls+1, f.forked || r.concurrent
	}
	r.run(words, io)
}

func (r *reader) binary(cmd *syntax.BinaryCmd, io streams) {
	if cmd.Op != syntax.Pipe && cmd.Op != syntax.PipeAll {
		r.statement(cmd.X, io)
		r.statement(cmd.Y, io)
		return
	}
	r.alongside(true, func() {
		var pipe strings.Builder
		r.subshell(func() { r.statement(cmd.X, streams{io.in, &pipe}) })
		r.subshell(func() { r.statement(cmd.Y, streams{pipe.String(), io.out}) })
	})
}

// declare reads a function's body as if it were called. One that calls itself twice, without
// waiting for itself, doubles without end.
func (r *reader) declare(decl *syntax.FuncDecl, io streams) {
	outer, f := r.function, &function{}
	if decl.Name != nil {
		f.name = decl.Name.Value
	}
	r.function = f
	r.subshell(func() { r.children(decl, io) })
	r.function = outer
	if f.calls > 1 && f.forked {
		r.forbid("is a fork bomb")
	}
}

// loop reads the body once, with the variable standing for all of its values together.
func (r *reader) loop(cmd *syntax.ForClause, io streams) {
	each, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		r.children(cmd, io)
		return
	}
	r.vars[each.Name.Value] = strings.Join(r.fields(each.Items), fieldBreak)
	r.children(&syntax.Block{Stmts: cmd.Do}, io)
}
