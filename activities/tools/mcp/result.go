package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"baton/board"
)

const (
	maxImages = 4
	maxImage  = 3 << 20 // encoded, it stays under the 5 MB that providers take
)

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// entryOf turns a server's result into one that a model can take.
func entryOf(result *sdk.CallToolResult) board.Entry {
	entry := board.Entry{Failed: result.IsError}
	var lines []string
	for _, content := range result.Content {
		lines = append(lines, add(&entry, content))
	}
	if len(lines) == 0 && result.StructuredContent != nil {
		data, _ := json.Marshal(result.StructuredContent) // it came as JSON
		lines = []string{string(data)}
	}
	entry.Text = cmp.Or(strings.Join(lines, "\n"), "(no output)")
	return entry
}

// add attaches an image to the entry, and returns the text that stands for the content.
func add(entry *board.Entry, content sdk.Content) string {
	switch c := content.(type) {
	case *sdk.TextContent:
		return c.Text
	case *sdk.ResourceLink:
		return strings.TrimSpace(fmt.Sprintf("[%s](%s) %s", c.Name, c.URI, c.Description))
	case *sdk.EmbeddedResource:
		if c.Resource != nil {
			return c.Resource.URI + ":\n" + cmp.Or(c.Resource.Text, "(binary data, left out)")
		}
	case *sdk.ImageContent:
		kind := http.DetectContentType(c.Data) // providers refuse a type that the bytes contradict
		if !slices.Contains(imageTypes, kind) || len(c.Data) > maxImage || len(entry.Images) == maxImages {
			return fmt.Sprintf("(An image was left out: a result holds %d PNG, JPEG, GIF or WebP images of up to %d MB.)", maxImages, maxImage>>20)
		}
		entry.Images = append(entry.Images, board.Image{MediaType: kind, Data: c.Data})
		return fmt.Sprintf("(image %d)", len(entry.Images))
	}
	return "(Content that is neither text nor an image was left out.)"
}
