package console

import (
	"context"
	"io"
	"strings"
	"time"

	"golang.org/x/term"
)

// Message asks for text that may have several lines: those that are pasted together, and those
// that follow a line which ends in a backslash.
func (p *Prompter) Message(ctx context.Context, prompt string) (string, error) {
	text, err := p.Text(ctx, prompt)
	for line := make([]byte, 4096); err == nil; {
		switch start, continued := strings.CutSuffix(text, `\`); {
		case p.ready(20 * time.Millisecond):
			n, _ := p.in.Read(line)
			if n == 0 {
				return text, nil
			}
			text += "\n" + strings.TrimRight(string(line[:n]), "\r\n")
		case continued:
			text, err = p.Text(ctx, "…")
			text = start + "\n" + text
		default:
			return text, nil
		}
	}
	return "", err
}

// Piped is the input, if it comes from a file or a pipe.
func (p *Prompter) Piped(limit int64) (string, error) {
	if p.in == nil || term.IsTerminal(p.fd()) {
		return "", nil
	}
	data, err := io.ReadAll(io.LimitReader(p.in, limit))
	return string(data), err
}
