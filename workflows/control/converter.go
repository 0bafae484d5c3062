package control

import (
	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
)

// Converter is Temporal's JSON converter, with large payloads compressed: the graph of a
// large board would not fit in one otherwise. Small ones stay readable in Temporal's UI.
func Converter() converter.DataConverter {
	return converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), largeOnly{converter.NewZlibCodec(converter.ZlibCodecOptions{})})
}

type largeOnly struct{ converter.PayloadCodec }

func (c largeOnly) Encode(payloads []*common.Payload) ([]*common.Payload, error) {
	for _, p := range payloads {
		if len(p.GetData()) > 64<<10 {
			return c.PayloadCodec.Encode(payloads)
		}
	}
	return payloads, nil
}
