package web

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"baton/activities/tools"
)

// maxArticle is the most elements in which an article is looked for. A larger page is shown whole.
const maxArticle = 20_000

// readable is a reply as text, under its address.
func (r reply) readable(address *url.URL) (string, error) {
	text, err := r.text(address)
	switch {
	case r.status/100 != 2:
		return "", tools.Mistakef("%s answered %d %s.\n%.500s", address, r.status, http.StatusText(r.status), text)
	case err != nil:
		return "", tools.Mistakef("%s cannot be shown: %v", address, err)
	}
	return address.String() + "\n\n" + cmp.Or(text, "(The page has no text. Its scripts are not run.)"), nil
}

func (r reply) text(address *url.URL) (text string, err error) {
	sniffed := http.DetectContentType(r.body)
	if !strings.HasPrefix(sniffed, "text/") {
		return "", fmt.Errorf("it is not text, but %s", sniffed)
	}
	if text = string(r.body); !utf8.ValidString(text) { // a page that names no encoding would pass for Windows-1252
		encoding, _, _ := charset.DetermineEncoding(r.body, r.contentType)
		text, err = encoding.NewDecoder().String(text)
	}
	if err != nil || !strings.Contains(strings.ToLower(cmp.Or(r.contentType, sniffed)), "html") {
		return text, err
	}
	return markdown(text, address)
}

// markdown is a page's article, or the whole page if it is not an article. One that is too costly to convert is plain text.
func markdown(source string, address *url.URL) (string, error) {
	page, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", err
	}
	if weight(page, 1, 1) > maxWeight {
		return plain(page), nil
	}
	heading := ""
	if parser := readability.NewParser(); parser.CheckDocument(page) {
		parser.MaxElemsToParse, parser.KeepClasses = maxArticle, true // classes name the language of code
		// What is under a third of the text is more likely one post of a thread than the article.
		if article, err := parser.ParseDocument(page, address); err == nil && 3*len(plain(article.Node)) > len(plain(page)) {
			page, heading = article.Node, "# "+article.Title()+"\n\n"
		}
	}
	tables := table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal))
	convert := converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), tables))
	convert.Register.TagType("img", converter.TagTypeRemove, converter.PriorityEarly)
	text, err := convert.ConvertNode(page, converter.WithDomain(address.String()))
	return heading + string(text), err
}

func plain(page *html.Node) string {
	var text strings.Builder
	_ = readability.Article{Node: page}.RenderText(&text) // it fails only for no page, which has no text
	return text.String()
}
