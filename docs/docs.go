// Package docs is Baton's manual, built in so that a chat can read the one for the version that is running.
package docs

import "embed"

// Pages holds one Markdown file for each topic.
//
//go:embed *.md
var Pages embed.FS
