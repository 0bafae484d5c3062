package demo

import (
	"baton/activities/llm/scripted"
	"baton/board"
	"baton/modes"
)

// The two reports state no touches, so they run together, and collide in commands.go.
var tasks = []board.Task{
	{ID: "design", Mode: "architect", Title: "Design the reports and the export",
		Brief: "Read the code. Decide what the two reports share, where each new piece goes, and what could go wrong."},
	{ID: "money", Title: "Format cents as an amount", Needs: []string{"design"}, Touches: []string{"money*.go"},
		Brief: "Add money(cents), which gives such as 12.50. Refunds are negative. Test it."},
	{ID: "totals", Title: "Sum entries by a key", Touches: []string{"totals*.go"},
		Brief: "Add totals(entries, key), which sums by any key in a stable order. Test it."},
	{ID: "export", Title: "Export the ledger as CSV", Needs: []string{"design"},
		Brief: "Add the command export: a header, then a row for each entry, which a spreadsheet can open. Test it."},
	{ID: "categories", Title: "Report spending by category", Needs: []string{"money", "totals"},
		Brief: "Add the command categories: each category with its total, dearest first."},
	{ID: "months", Title: "Report spending by month", Needs: []string{"money", "totals"},
		Brief: "Add the command months: each month with its total and the total so far."},
	{ID: "end-to-end", Title: "Test the new commands on the sample", Needs: []string{"export", "categories", "months"}, Touches: []string{"main_test.go"},
		Brief: "Run each new command on sample.ledger through run(), against totals worked out by hand."},
	{ID: "readme", Title: "Document the new commands", Needs: []string{"export", "categories", "months"}, Touches: []string{"README.md"},
		Brief: "Add the three commands to the table in README.md, in its style."},
}

func planning() []scripted.Reply {
	return []scripted.Reply{
		say("I will see how the project is laid out, and how a command is added, before I split the work.",
			scripted.Call(modes.ListFiles, args{"pattern": "*"}), read("README.md"), read("commands.go")),
		say("Both reports need to sum by a key and to print amounts, so those helpers come first, beside a design and the export. "+
			"Then the reports can be built at the same time.", scripted.Call(modes.DelegateTasks, board.Delegation{Tasks: tasks})),
		handOff("The tasks are on the board.", board.Handoff{
			Summary: "Eight tasks: a design, two shared helpers, the export, the two reports, then an end-to-end test and the README."}),
	}
}

func validation() []scripted.Reply {
	return []scripted.Reply{
		say("Everything has landed. The handoffs are only claims, so I will hold the code itself against the goal.",
			read("commands.go"), read("main_test.go"), read("README.md")),
		handOff("All three commands are registered, tested on the sample and documented. Nothing is missing.", board.Handoff{
			Summary: "tally has three new commands: categories, months and export. Each is tested on the sample ledger and is in the README. " +
				"On the way, the check caught refunds printed as -89.-99, and a review caught notes with commas breaking the CSV. Both are fixed, with tests."}),
	}
}
