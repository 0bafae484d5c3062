package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// host is the user's own environment, as the hub found it.
type host struct {
	env   variables
	home  string
	shell string
	tools func() toolchains // found at the first command
}

func newHost(environ []string) *host {
	h := &host{env: variables{}}
	h.env.set(environ...)
	h.home = cmp.Or(h.env["HOME"], "/nonexistent")
	h.env["PATH"] = cmp.Or(h.env["PATH"], "/usr/local/bin:/usr/bin:/bin")
	h.shell = cmp.Or(lookPath("bash", "/bin:/usr/bin:"+h.env["PATH"]), "/bin/sh")
	h.tools = sync.OnceValue(h.findToolchains)
	h.readToolSettings()
	return h
}

// readToolSettings treats what `go env -w` and `npm config set registry` saved
// as variables, since commands cannot read those files.
func (h *host) readToolSettings() {
	config := cmp.Or(h.env["XDG_CONFIG_HOME"], filepath.Join(h.home, ".config"))
	saved := readSettings(cmp.Or(h.env["GOENV"], filepath.Join(config, "go/env")), filepath.Join(h.home, "Library/Application Support/go/env"))
	if registry := readSettings(filepath.Join(h.home, ".npmrc"))["registry"]; registry != "" && h.env["NPM_CONFIG_REGISTRY"] == "" {
		saved["npm_config_registry"] = strings.Trim(registry, `"'`)
	}
	for name, value := range saved {
		h.env[name] = cmp.Or(h.env[name], value)
	}
}

// readSettings reads the name=value lines of those files that exist.
func readSettings(paths ...string) variables {
	settings := variables{}
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
			if name, value, ok := strings.Cut(line, "="); ok {
				settings[strings.TrimSpace(name)] = strings.TrimSpace(value)
			}
		}
	}
	return settings
}

// lookPath returns the program of that name in the absolute folders of a PATH, or "".
func lookPath(name, path string) string {
	for _, dir := range filepath.SplitList(path) {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && filepath.IsAbs(dir) && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// resolve follows the symbolic links in as much of a path as exists.
func resolve(path string) string {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// within reports whether path is dir or lies beneath it. Both must be clean.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}
