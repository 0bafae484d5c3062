package console_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"baton/cmd/baton/console"
)

const controls = "\x00\a\b\r\x1b\x7f\u009b\u202e\u2066"

var hostile = rapid.StringOf(rapid.RuneFrom([]rune(controls + "\n\t a[m\\\"é界")))

func printer() (*console.Printer, *strings.Builder) {
	var out strings.Builder
	return console.NewPrinter(&out, func(string) string { return "" }), &out
}

func TestNothingPrintedHoldsAControlCharacter(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := hostile.Draw(t, "text") + "\x9b"
		p, out := printer()
		p.Line(console.Red.Of(text))
		assert.Equal(t, 1, strings.Count(out.String(), "\n"))
		p.Printf("%s", text)
		p.Lines(console.Quote(console.Bold, text)...)
		assert.False(t, strings.ContainsAny(out.String(), controls))
		assert.NotContains(t, out.String(), "\x9b")
	})
}

func TestJSONIsCleanAndMeansTheSame(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text, got := hostile.Draw(t, "text"), ""
		p, out := printer()
		require.NoError(t, p.JSON(text))
		require.NoError(t, json.Unmarshal([]byte(out.String()), &got))
		assert.Equal(t, text, got)
		assert.False(t, strings.ContainsAny(out.String(), controls))
	})
}

func TestTablesLineUpWideCharacters(t *testing.T) {
	t.Parallel()
	p, out := printer()
	cell := console.Plain.Of
	p.Lines(console.Table([]console.Line{{cell("界界"), cell("a")}, {cell("x"), cell("b")}})...)
	assert.Equal(t, "界界  a\nx     b\n", out.String())
}
