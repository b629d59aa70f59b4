package trial

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
)

// Random derives a stream for one use from a campaign's seed. Seeing one
// stream, as a candidate or a proposer does, tells nothing of another.
func Random(seed uint64, use string, serial int) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %s %d", seed, use, serial))))
}

// Seed draws a value for PAWL_SEED. It is positive and fits 31 bits, as every language's generator accepts.
func Seed(random *rand.Rand) uint64 { return 1 + random.Uint64N(math.MaxInt32-1) }
