package guard_test

import (
	"flag"
	"testing"
)

// TestMain fixes the seed of the property tests. Pass -rapid.seed to try another.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
