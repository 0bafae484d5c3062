package demo

import (
	"strings"

	"baton/activities/llm/scripted"
	"baton/board"
	"baton/modes"
)

// repairs are the debugger's stages.
func repairs() map[string][]scripted.Reply {
	return map[string][]scripted.Reply{
		"money": {
			say("The check fails on refunds. I will reproduce it before I change anything.", runTests(), read("money.go")),
			say("In Go a remainder keeps the sign of the dividend, so -8999 prints as -89.-99, and -5 loses its leading minus. "+
				"The test is right. The sign has to come off first.",
				insert("money.go", "func money(cents int) string {\n", "\tif cents < 0 {\n\t\treturn \"-\" + money(-cents)\n\t}\n"), runTests()),
			handOff("That was the cause.", board.Handoff{
				Summary:  "Added money(cents). Refunds printed as -89.-99, because a remainder keeps its sign; the sign now comes off first.",
				Findings: []string{"money handles negative amounts, so callers need not."}, Artifacts: []string{"money.go"}}),
		},
		"export": {
			say("The reviewer says that a comma in a note splits it. I will prove that with a test first.", read("export_test.go"), read("export.go")),
			say("The sample's own note should do it.",
				insert("export_test.go", "\t\t\"Market\": \"Market\",\n", "\n\t\t\"Drill, with bits\": `\"Drill, with bits\"`,\n"), runTests()),
			say("Reproduced. The standard library knows the quoting rules, so I will use it in place of joining by hand.",
				write("export.go", file("work/export-mended.go")), runTests()),
			handOff("Notes are quoted now.", board.Handoff{
				Summary: "Added the export command. It writes through encoding/csv, so a note with a comma stays one field, and a test covers that.", Artifacts: []string{"export.go"}}),
		},
	}
}

// resolution is the stage of whichever report comes to land second.
func resolution(r scripted.Request) []scripted.Reply {
	merged := strings.Replace(file("project/commands.go"), lastCommand, lastCommand+reports["categories"]+reports["months"], 1)
	if hasRead(r, "printExport") {
		merged = strings.Replace(merged, firstCommand, firstCommand+exportCommand, 1)
	}
	return []scripted.Reply{
		say("The other report landed first, and we both changed commands.go. I will look at the two sides.", read("commands.go")),
		say("Each side adds its own command at the end of the list. Neither replaces the other, so both stay.", write("commands.go", merged), runTests()),
		handOff("Both reports are registered.", board.Handoff{
			Summary: "Added the " + r.Task + " command. It shared a line of commands.go with the other report, and both are kept.", Artifacts: []string{r.Task + ".go"}}),
	}
}

var reviews = map[string]struct{ file, verdict string }{
	"money":      {"money.go", "The sign is handled before the division, and the test covers amounts below one unit on both sides of zero."},
	"totals":     {"totals.go", "The order does not depend on the map's, and the test covers entries that cancel out."},
	"export":     {"export.go", "Quoting is now left to the standard library, and a test has a note with a comma."},
	"categories": {"categories.go", "It uses the shared helpers, ties keep a stable order, and write errors are returned."},
	"months":     {"months.go", "Slicing the date is safe, because parse refuses a date of any other length."},
	"end-to-end": {"main_test.go", "The expected totals match the sample, the refund included."},
	"readme":     {"README.md", "The three rows match what the commands print."},
}

func reviewing(r scripted.Request) []scripted.Reply {
	about, known := reviews[r.Task]
	if !known {
		return nil
	}
	review := board.Review{Summary: about.verdict, Findings: []board.Finding{}}
	if r.Task == "export" && !hasRead(r, "csv.NewWriter") {
		review = board.Review{Summary: "The test passes, but only because its note has no comma. The sample ledger has two that do.", Findings: []board.Finding{{
			Kind: "bug", Priority: "P1", File: "export.go", Line: 11, Confidence: 0.95,
			Issue:    "Fields are joined without quoting, so the note \"Drill, with bits\" becomes two columns.",
			Why:      "A spreadsheet opens the file without complaint, and shows the wrong data.",
			Original: `text += fmt.Sprintf("%s,%d,%s,%s\n", e.Date, e.Cents, e.Category, e.Note)`,
			Fix:      "Write the rows with encoding/csv, and test a note with a comma.",
		}}}
	}
	return []scripted.Reply{
		say("I will read the code, and not take the handoff's word for it.", read(about.file)),
		say(review.Summary, scripted.Call(modes.SubmitReview, review)),
	}
}
