package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"baton/activities/llm/wire"
)

// embedBatch keeps a request of full-length texts under OpenAI's 300,000 tokens.
const embedBatch = 32

// Embedder is an [llm.Embedder] for any server with OpenAI's embeddings endpoint.
type Embedder struct{ wire.Endpoint }

type embedBody struct {
	Model  string   `json:"model"`
	Input  []string `json:"input"`
	Format string   `json:"encoding_format"`
}

type embedding struct {
	Index     int
	Embedding []float32
}

// Embed returns a vector for each text.
func (e Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, embedBatch) {
		data, err := e.request(ctx, batch)
		if err != nil {
			return nil, fmt.Errorf("embed: %w", cmp.Or(ctx.Err(), e.Explain(err)))
		}
		if len(data) != len(batch) {
			return nil, fmt.Errorf("embed: %s gave %d vectors for %d texts", e.Spec, len(data), len(batch))
		}
		slices.SortStableFunc(data, func(a, b embedding) int { return cmp.Compare(a.Index, b.Index) })
		for _, d := range data {
			vectors = append(vectors, d.Embedding)
		}
	}
	return vectors, nil
}

func (e Embedder) request(ctx context.Context, texts []string) ([]embedding, error) {
	body := embedBody{Model: e.Name, Format: "float"}
	for _, text := range texts {
		body.Input = append(body.Input, cmp.Or(text, " ")) // an empty one is refused
	}
	res, err := post(ctx, "embeddings", wire.Exchange{Prompt: &wire.Prompt{Endpoint: e.Endpoint}, Body: func() any { return body }})
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	var reply struct{ Data []embedding }
	err = json.NewDecoder(res.Body).Decode(&reply)
	return reply.Data, err
}
