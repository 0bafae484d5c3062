package scripted

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"math"
	"net/http"
	"slices"
	"strings"
	"unicode"
)

const dimensions = 256

// embed answers with hashed bags of words, so that texts which share words lie close together.
func embed(w http.ResponseWriter, body []byte) error {
	var request struct{ Input []string }
	err := json.Unmarshal(body, &request)
	if err := cmp.Or(err,
		refuseIf(len(request.Input) == 0 || len(request.Input) > 2048, "input must hold 1 to 2048 texts"),
		refuseIf(slices.Contains(request.Input, ""), "input must not hold an empty text")); err != nil {
		return err
	}
	var data []object
	for i, text := range request.Input {
		data = append(data, object{"object": "embedding", "index": i, "embedding": bagOfWords(text)})
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(marshal(object{"object": "list", "data": data}))
	return nil
}

// bagOfWords has length 1, unless the text has no words.
func bagOfWords(text string) []float64 {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	vector := make([]float64, dimensions)
	for _, word := range words {
		vector[crc32.ChecksumIEEE([]byte(word))%dimensions]++
	}
	for i, count := range vector {
		vector[i] = math.Sqrt(count / float64(max(len(words), 1)))
	}
	return vector
}
