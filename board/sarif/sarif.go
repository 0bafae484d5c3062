// Package sarif writes a review as a SARIF 2.1.0 log, which CI systems and editors show at the lines.
package sarif

import (
	"cmp"
	"math"
	"net/url"
	"strings"

	"baton/board"
)

// Log is a SARIF file, once it is encoded as JSON.
type Log struct {
	Schema  string `json:"$schema"`
	Version string `json:"version"`
	Runs    [1]run `json:"runs"`
}

type run struct {
	Tool struct {
		Driver driver `json:"driver"`
	} `json:"tool"`
	Results    []result `json:"results"`
	Properties outcome  `json:"properties"`
}

type outcome struct {
	Verdict board.Verdict `json:"verdict"`
	Summary string        `json:"summary"`
	board.Work
}

type driver struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Rules   []rule `json:"rules"`
}

type rule struct {
	ID          string  `json:"id"`
	Description message `json:"shortDescription"`
}

type message struct {
	Text string `json:"text"`
}

type result struct {
	RuleID     string     `json:"ruleId"`
	Level      string     `json:"level"`
	Message    message    `json:"message"`
	Locations  []location `json:"locations,omitempty"`
	Properties weight     `json:"properties"`
}

type weight struct {
	Priority   string  `json:"priority"`
	Confidence float64 `json:"confidence"`
}

type location struct {
	Physical struct {
		Artifact struct {
			URI  string `json:"uri"`
			Base string `json:"uriBaseId"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

var rules = []rule{
	{"bug", message{"Wrong behaviour"}},
	{"security", message{"A security weakness"}},
	{"performance", message{"Wasted time or memory"}},
	{"style", message{"Hard to read or maintain"}},
	{"suggestion", message{"A possible improvement"}},
}

// Of is the log of a finished review, made by this version of Baton.
func Of(v board.ReviewView, version string) Log {
	r := run{Results: []result{}, Properties: outcome{v.Verdict, v.Summary, v.Work}}
	r.Tool.Driver = driver{"Baton", version, rules}
	for _, f := range v.Findings {
		r.Results = append(r.Results, result{f.Kind, level(f), message{text(f)}, locate(f), weight{f.Priority, f.Confidence}})
	}
	return Log{"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", "2.1.0", [1]run{r}}
}

// level is error for exactly the findings that keep the verdict from being ship.
func level(f board.Finding) string {
	switch {
	case f.Verdict() != board.Ship:
		return "error"
	case f.Priority == "P3":
		return "note"
	}
	return "warning"
}

// plain keeps a reviewer's words from being read as SARIF's links and placeholders.
var plain = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func text(f board.Finding) string {
	parts := []string{cmp.Or(f.Issue, f.Kind)}
	for _, part := range f.Details() {
		parts = append(parts, part[0]+": "+part[1])
	}
	return plain.Replace(strings.Join(parts, "\n\n"))
}

// locate puts a finding about a whole file on its first line, since viewers want one.
func locate(f board.Finding) []location {
	if f.File == "" {
		return nil
	}
	var l location
	l.Physical.Artifact.URI, l.Physical.Artifact.Base = (&url.URL{Path: f.File}).String(), "%SRCROOT%"
	l.Physical.Region.StartLine = min(max(f.Line, 1), math.MaxInt32)
	return []location{l}
}
