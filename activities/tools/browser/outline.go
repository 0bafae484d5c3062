package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"baton/activities/tools"
)

var (
	// plainRoles say nothing that their children do not.
	plainRoles = []string{"generic", "none", "paragraph", "LabelText", "MenuListPopup", "rowgroup", "strong", "emphasis", "code"}
	// silentRoles only repeat or decorate their parent's text.
	silentRoles = []string{"InlineTextBox", "ListMarker", "LineBreak"}
	states      = []accessibility.PropertyName{"checked", "disabled", "expanded", "invalid", "pressed", "required", "selected"}
)

// element is one line of a page as a screen reader has it.
type element struct {
	id                cdp.BackendNodeID
	depth             int
	role, name, value string
	states            []string
}

// outline is a page's elements in reading order.
type outline []element

func readOutline(ctx context.Context) (outline, error) {
	tree, err := chromedp.Call(ctx, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	if err != nil || len(tree.Nodes) == 0 {
		return nil, err
	}
	nodes := map[accessibility.NodeID]*accessibility.Node{}
	for _, n := range tree.Nodes {
		nodes[n.NodeID] = n
	}
	var o outline
	o.addChildren(nodes, tree.Nodes[0], element{depth: -1})
	return o, nil
}

func (o *outline) addChildren(nodes map[accessibility.NodeID]*accessibility.Node, n *accessibility.Node, parent element) {
	for _, id := range n.ChildIDs {
		child := nodes[id]
		if child == nil || slices.Contains(silentRoles, textOf(child.Role)) {
			continue
		}
		e := elementOf(child, parent.depth+1)
		repeats := e.role == "text" && (strings.Contains(parent.name, e.name) || strings.Contains(parent.value, e.name))
		if child.Ignored || repeats || e.name == "" && slices.Contains(plainRoles, e.role) {
			e = parent
		} else {
			*o = append(*o, e)
		}
		o.addChildren(nodes, child, e)
	}
}

func elementOf(n *accessibility.Node, depth int) element {
	e := element{id: n.BackendDOMNodeID, depth: depth, role: strings.Replace(textOf(n.Role), "StaticText", "text", 1), name: textOf(n.Name), value: textOf(n.Value)}
	for _, p := range n.Properties {
		if slices.Contains(states, p.Name) && textOf(p.Value) == "true" {
			e.states = append(e.states, string(p.Name))
		}
	}
	return e
}

// textOf reads a value that may be a string, a number or a boolean.
func textOf(v *accessibility.Value) (text string) {
	if v != nil && json.Unmarshal(v.Value, &text) != nil {
		return string(v.Value)
	}
	return strings.TrimSpace(text)
}

func (e element) String() string {
	words := []string{fmt.Sprintf("#%d %s", e.id, e.role)}
	if e.name != "" {
		words = append(words, strconv.Quote(e.name))
	}
	if e.value != "" {
		words = append(words, "=", strconv.Quote(e.value))
	}
	return strings.Join(append(words, e.states...), " ")
}

func (o outline) String() string {
	var text strings.Builder
	for _, e := range o {
		fmt.Fprintf(&text, "%*s%s\n", min(e.depth, 20), "", e)
	}
	return text.String()
}

// find takes an element's #number or its name. A field comes before the text that labels it.
func (o outline) find(target string) (element, error) {
	target = strings.TrimSpace(target)
	found := slices.DeleteFunc(slices.Clone(o), func(e element) bool {
		return fmt.Sprint("#", e.id) != target && !strings.EqualFold(e.name, target)
	})
	if controls := slices.DeleteFunc(slices.Clone(found), func(e element) bool { return e.role == "text" }); len(controls) > 0 {
		found = controls
	}
	switch len(found) {
	case 0:
		return element{}, tools.Mistakef("The page has no element %q. Read it again, and give a #number from its outline.", target)
	case 1:
		return found[0], nil
	}
	return element{}, tools.Mistakef("Several elements have that name. Give the #number of one:\n%s", found[:min(len(found), 20)])
}
