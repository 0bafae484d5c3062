package sarif

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/board"
)

func TestFindingsBecomeResults(t *testing.T) {
	t.Parallel()
	review := board.Review{Findings: []board.Finding{
		{Kind: "style", Priority: "P3", Issue: "All of it.", Confidence: 1},
		{Kind: "bug", Priority: "P1", File: "a:b.go", Line: -1, Issue: "Perhaps.", Confidence: 0.4},
		{Kind: "security", Priority: "P0", File: "./src/my file#1.go", Line: 7, Issue: "[x](1) {0}", Fix: "Quote it.", Confidence: 0.9},
	}}.Ranked()
	results, err := json.Marshal(Of(board.ReviewView{Review: review}, "v1").Runs[0].Results)
	require.NoError(t, err)
	assert.JSONEq(t, `[
		{"ruleId": "security", "level": "error", "message": {"text": "\\[x\\](1) {{0}}\n\nSuggested fix: Quote it."}, "properties": {"priority": "P0", "confidence": 0.9},
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "src/my%20file%231.go", "uriBaseId": "%SRCROOT%"}, "region": {"startLine": 7}}}]},
		{"ruleId": "bug", "level": "warning", "message": {"text": "Perhaps."}, "properties": {"priority": "P1", "confidence": 0.4},
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "./a:b.go", "uriBaseId": "%SRCROOT%"}, "region": {"startLine": 1}}}]},
		{"ruleId": "style", "level": "note", "message": {"text": "All of it."}, "properties": {"priority": "P3", "confidence": 1}}
	]`, string(results))
}

func TestEveryKindIsARule(t *testing.T) {
	t.Parallel()
	var ids []string
	for _, r := range rules {
		ids = append(ids, r.ID)
	}
	assert.Equal(t, board.FindingKinds, ids)
}
