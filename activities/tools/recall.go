package tools

import (
	"context"
	"fmt"
	"strings"

	"baton/board"
	"baton/modes"
)

type recallArgs struct {
	Query string `json:"query"`
	In    string `json:"in,omitempty" jsonschema:"code, memory, handoffs or decisions; default all"`
}

// Recall is recall.
func Recall(search func(ctx context.Context, query, in string) (string, error)) Tool {
	return Simple(modes.Recall, "Ranked search by topic or parts of names, over the code and what earlier work learned.", func(ctx context.Context, args recallArgs) (board.Entry, error) {
		text, err := search(ctx, args.Query, args.In)
		return board.Entry{Text: text}, Refused(err)
	})
}

type rememberArgs struct {
	Text  string  `json:"text"`
	Links []int64 `json:"links,omitempty" jsonschema:"Numbers of related notes"`
}

// Remember is remember. Saving a text twice keeps one note, so a call can simply run again.
func Remember(save func(context.Context, board.NoteRequest) (board.Note, error)) Tool {
	return Simple(modes.Remember, "Save one lasting fact about this project, for later work.", func(ctx context.Context, args rememberArgs) (board.Entry, error) {
		note, err := save(ctx, board.NoteRequest{Text: args.Text, Links: args.Links})
		text := fmt.Sprintf("Saved as note %d.", note.ID)
		if len(note.Links) > 0 {
			text += fmt.Sprintf(" Linked to notes %v.", note.Links)
		}
		if strings.Count(note.Text, "[redacted]") > strings.Count(args.Text, "[redacted]") {
			text += " What looked like a secret was left out: " + note.Text
		}
		return board.Entry{Text: text}, Refused(err)
	})
}

type skillArgs struct {
	Name string `json:"name"`
	File string `json:"file,omitempty" jsonschema:"Another file in its folder"`
}

// Skill is skill.
func Skill(load func(ctx context.Context, name, file string) (string, error)) Tool {
	return Simple(modes.Skill, "Load a listed skill's instructions.", func(ctx context.Context, args skillArgs) (board.Entry, error) {
		text, err := load(ctx, args.Name, args.File)
		return board.Entry{Text: text}, Refused(err)
	})
}
