package board

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyALeadingModeCommandSwitches(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][2]string{
		"hello":                    {"", "hello"},
		" /MODE\tplan \r\n":        {"plan", ""},
		"/mode ask\r\nWhy?\n  So.": {"ask", "Why?\n  So."},
		"/models is a folder":      {"", "/models is a folder"},
		"Type /mode build":         {"", "Type /mode build"},
	} {
		mode, message, err := Speech{Text: text}.Read()
		assert.NoError(t, err)
		assert.Equal(t, want, [2]string{mode, message})
	}
	for _, text := range []string{"", " \n", "/mode "} {
		_, _, err := Speech{Text: text}.Read()
		assert.Equal(t, Invalid, CodeOf(err), "%q", text)
	}
}

func TestAChatsModeIsItsOwnThenItsOpenersThenGeneral(t *testing.T) {
	t.Parallel()
	for opener, mode := range map[Opener]string{"": "general", ForPlanning: "plan", ForReview: "reviewer", ForSetUp: "onboarding"} {
		for _, chosen := range []string{"", "debug"} {
			assert.Equal(t, cmp.Or(chosen, mode), Chat{Chosen: chosen, Opener: opener}.Mode())
		}
	}
}
