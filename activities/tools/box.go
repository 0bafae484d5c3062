package tools

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"baton/activities/agent"
	"baton/activities/llm"
	"baton/board"
	"baton/modes"
)

// MaxOutput is the most bytes of one result that reach the model.
const MaxOutput = 40 << 10

// Box runs a worker's calls. Every call goes through Call, and so through the gate.
type Box struct {
	Gate    modes.Gate
	Tools   []Tool
	Journal *agent.Journal
	// Ask puts something to the user. Until they answer, it fails with an error that ends the worker's run.
	Ask func(context.Context, board.Ask) (board.Answer, error)
	// Save commits the workspace after a call that could have changed it, and notes that in the result.
	Save func(context.Context, *board.Entry) error
	// Restored is set if the workspace was laid out anew, so that an interrupted command's work is gone.
	Restored bool
	// Secrets never appear in a result.
	Secrets []string
}

// Offered lists the tools that the model is told of.
func (b *Box) Offered() []llm.Tool {
	var offered []llm.Tool
	for _, t := range b.Tools {
		if b.Gate.Offers(cmp.Or(t.GateName, t.Name)) {
			offered = append(offered, t.Tool)
		}
	}
	return offered
}

// Call runs one call, at most once for each key, and returns its result.
func (b *Box) Call(ctx context.Context, key string, call board.Call) (board.Entry, error) {
	result, err := b.call(ctx, key, call)
	if err != nil {
		return result, err
	}
	for _, secret := range b.Secrets {
		if len(secret) >= 8 { // local servers take keys such as "none"
			result.Text = strings.ReplaceAll(result.Text, secret, "[redacted]")
		}
	}
	result.Text = board.Clip(strings.ToValidUTF8(result.Text, "�"), MaxOutput)
	return result, nil
}

func (b *Box) call(ctx context.Context, key string, call board.Call) (board.Entry, error) {
	tool := Tool{Tool: llm.Tool{Name: call.Name}}
	if i := slices.IndexFunc(b.Tools, func(t Tool) bool { return t.Name == call.Name }); i >= 0 {
		tool = b.Tools[i]
	}
	name := cmp.Or(tool.GateName, tool.Name)
	if !b.Gate.Offers(name) {
		return denied(b.Gate.Decide(modes.Call{Tool: name}).Reason), nil
	}
	if tool.Bind == nil {
		return denied(name + " is not available here. Use the tools that you were given."), nil
	}
	action, err := tool.Bind(call.Arguments)
	if err != nil {
		return board.Entry{Failed: true, Text: err.Error()}, nil
	}
	action.Tool = name
	if refusal, err := b.permit(ctx, key, action.Call, call.Arguments); refusal != "" || err != nil {
		return denied(refusal), err
	}
	return b.run(ctx, key, action)
}

func denied(why string) board.Entry { return board.Entry{Denied: true, Text: "Denied. " + why} }

// permit asks the gate, and the user if the gate says so. It returns why not, or "".
func (b *Box) permit(ctx context.Context, key string, call modes.Call, arguments string) (refusal string, err error) {
	decision := b.Gate.Decide(call)
	switch decision.Verdict {
	case modes.Allow:
		return "", nil
	case modes.Deny:
		return decision.Reason, nil
	}
	answer, err := b.Ask(ctx, board.Ask{Key: key, Kind: board.AskApproval, Grant: decision.Key,
		Text: "Allow " + call.Tool + "? " + decision.Reason, Detail: cmp.Or(call.Command, arguments)})
	if err != nil || answer.Yes {
		return "", err
	}
	return Declined(answer), nil
}

// Declined tells the model of the user's no.
func Declined(answer board.Answer) string {
	return strings.TrimSpace("The user said no. Do not try it another way; go on without it, or say that it blocks you. " + answer.Text)
}

func (b *Box) run(ctx context.Context, key string, action Action) (board.Entry, error) {
	attempt, err := b.attempt(ctx, key, action)
	if err != nil {
		return board.Entry{}, err
	}
	var result board.Entry
	switch {
	case attempt.Again && action.Effect == Unrepeatable:
		err = Mistake("Baton stopped during this call, so its outcome is unknown. Check before you repeat it.")
	case attempt.Again && action.Effect == Attaches && b.Restored:
		err = Mistake("The workspace was lost during this call, and has been restored to how it was before. Run it again if that is safe.")
	default:
		result, err = action.Run(ctx, attempt)
	}
	if mistake, ok := errors.AsType[Mistake](err); ok {
		result, err = board.Entry{Failed: true, Text: string(mistake)}, nil
	}
	if err == nil && action.Effect != Harmless {
		err = b.Save(ctx, &result)
	}
	return result, err
}

// attempt stores the intent of a call with an effect, unless an earlier attempt did.
func (b *Box) attempt(ctx context.Context, key string, action Action) (Attempt, error) {
	if action.Effect == Harmless {
		return Attempt{Key: key}, nil
	}
	if earlier, again := b.Journal.Last(func(e board.Entry) bool { return e.Kind == board.EntryIntent && e.Call == key }); again {
		return Attempt{Key: key, Again: true, Intent: earlier.Text}, nil
	}
	return Attempt{Key: key}, b.Journal.Append(ctx, board.Entry{Kind: board.EntryIntent, Call: key, Tool: action.Tool, Text: action.Intent})
}
