package plan

import "strings"

func recognise(text string, _ Options) (*draft, error) {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		roots, err := parseJSON(text)
		if err != nil {
			return nil, err
		}
		return readNative(roots[0], text)
	}
	root, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	return readNative(root, text)
}
