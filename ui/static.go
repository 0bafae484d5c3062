package ui

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
)

//go:embed static
var static embed.FS

// staticRoot names the files' contents, so that browsers may keep them for good.
var staticRoot = sync.OnceValue(func() string {
	sum := sha256.New()
	for _, name := range staticFiles("*/*") {
		data, _ := static.ReadFile("static/" + name) // it is embedded
		sum.Write(data)
	}
	return fmt.Sprintf("/static/%x/", sum.Sum(nil)[:6])
})

func staticFiles(pattern string) []string {
	names, _ := fs.Glob(static, "static/"+pattern) // the patterns are constants
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], "static/")
	}
	return names
}

// serveStatic needs no token: these files are the same for everyone, and the sign-in page uses them.
func serveStatic(c echo.Context) error {
	name := "static/" + c.Param("*")
	if info, err := fs.Stat(static, name); err != nil || info.IsDir() {
		return notFound(c)
	}
	c.Response().Header().Set("Cache-Control", "max-age=31536000, immutable")
	return echo.StaticFileHandler(name, static)(c)
}
