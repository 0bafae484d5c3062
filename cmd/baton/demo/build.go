package demo

import (
	"baton/activities/llm/scripted"
	"baton/board"
)

// Lines of commands.go. Both reports go below the last, which is why their changes collide.
const (
	firstCommand  = "\t{\"count\", printCount},\n"
	lastCommand   = "\t{\"total\", printTotal},\n"
	exportCommand = "\t{\"export\", printExport},\n"
)

var reports = map[string]string{
	"categories": "\t{\"categories\", printCategories},\n",
	"months":     "\t{\"months\", printMonths},\n",
}

// building is each task's first stage. money has a bug for the check to find, and export one for the review.
func building() map[string][]scripted.Reply {
	return map[string][]scripted.Reply{
		"design": {
			say("I need the shape of an entry, and how the present commands use it.", read("ledger.go"), read("basics.go")),
			say("Amounts are whole cents, and dates are text of a fixed length. That makes grouping simple. Before I settle on anything, "+
				"I want to see real data, since the awkward cases are usually there and not in the code.", read("sample.ledger")),
			handOff("The two reports differ only in their key and their order, so they can share one function. "+
				"The sample has a refund and notes with commas: both are traps.", board.Handoff{
				Summary: "Two helpers, then a file for each command.\n\n    parse -> []Entry -> totals(key) -> categories, months -> money\n" +
					"                     -> export\n\nThe impact is small: only commands.go changes among the existing code.",
				Findings:  []string{"A refund has negative Cents.", "A note is free text.", "Dates are YYYY-MM-DD, so they sort as text."},
				NextFocus: "Keep amounts as whole cents until they are printed."}),
		},
		"money": {
			say("The design says to keep whole cents until they are printed. I will look at how amounts are parsed, "+
				"so that what I print is something that the parser would read back as the same amount.", read("ledger.go"), read("ledger_test.go")),
			say("Whole units and the remainder, padded to two digits. The test covers zero, small amounts and refunds.",
				create("money.go"), create("money_test.go")),
			handOff("That is the formatter.", board.Handoff{Summary: "Added money(cents), with a table test.", Artifacts: []string{"money.go"}}),
		},
		"totals": {
			// It starts beside the design and tests at once, which warms the build cache for the other tasks.
			say("A map gives the sums, sorted by key.", create("totals.go"), create("totals_test.go"), runTests()),
			handOff("It is ready for the reports.", board.Handoff{Summary: "Added totals(entries, key), which returns subtotals sorted by key.",
				Findings: []string{"A key whose entries cancel out is kept, with 0."}, Artifacts: []string{"totals.go"}}),
		},
		"export": {
			say("Each command is a function that takes a writer and the entries. I will see how the existing ones are written and "+
				"registered, and follow them, since the project's instructions ask for one file for each.", read("commands.go"), read("basics.go")),
			say("A header, then one line for each entry, with commas between the fields.",
				create("export.go"), create("export_test.go"), insert("commands.go", firstCommand, exportCommand)),
			handOff("The export is in.", board.Handoff{Summary: "Added the export command, with a test.", Artifacts: []string{"export.go"}}),
		},
		"categories": report("categories", "I will total by category, then sort by amount. A stable sort leaves ties in alphabetical order.",
			"Added the categories command: each category's total, dearest first."),
		"months": report("months", "The first seven characters of a date are its month, and they already sort in order, so a running total is one addition.",
			"Added the months command: each month's total, and the total so far."),
		"end-to-end": {
			say("I will work the totals out from the sample, not copy them from the program's output.", read("sample.ledger")),
			say("January is 1250.00 + 42.10 + 89.99, and the drill's refund brings tools to zero.", create("main_test.go"), runTests()),
			handOff("The test is in.", board.Handoff{Summary: "Added a test of all three commands on the sample ledger.", Artifacts: []string{"main_test.go"}}),
		},
		"readme": {
			say("The README has a table of commands. I will match it.", read("README.md")),
			say("One row for each new command.", insert("README.md", "| `total` | Their sum, in cents |\n",
				"| `categories` | What each category cost, dearest first |\n| `months` | What each month cost, and the total so far |\n| `export` | The ledger as CSV |\n")),
			handOff("The table is complete.", board.Handoff{Summary: "Listed categories, months and export in the README."}),
		},
	}
}

func report(name, idea, summary string) []scripted.Reply {
	return []scripted.Reply{
		say("The helpers have landed. I will read them, and the list of commands.", read("totals.go"), read("commands.go")),
		say(idea, create(name+".go"), insert("commands.go", lastCommand, reports[name])),
		handOff("The report is registered.", board.Handoff{Summary: summary, Artifacts: []string{name + ".go"}}),
	}
}
