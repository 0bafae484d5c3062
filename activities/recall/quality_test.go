package recall

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"baton/activities/git"
)

type question struct {
	half, text string
	answers    []string
}

func questions(t testing.TB) (all []question) {
	data, err := os.ReadFile("testdata/questions.tsv")
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(line, "\t"); len(fields) == 3 {
			all = append(all, question{fields[0], fields[1], strings.Fields(fields[2])})
		}
	}
	return all
}

// standardLibrary is a rig whose repository is GOROOT/src, some 11,000 files. It is kept in the
// folder that BATON_STDLIB names, since making it takes longer than indexing it.
func standardLibrary(t testing.TB) (r *rig, src string) {
	dir := os.Getenv("BATON_STDLIB")
	if dir == "" {
		t.Skip("set BATON_STDLIB to a scratch folder, for a repository of Go's standard library")
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	r, src = newRig(t, nil), filepath.Join(strings.TrimSpace(string(root)), "src")
	r.checkout = filepath.Join(dir, "checkout")
	if _, err := os.Stat(r.checkout); err != nil {
		require.NoError(t, os.CopyFS(r.checkout, os.DirFS(src)))
		r.git("init", "-q")
	}
	repo, err := git.Open(t.Context(), filepath.Join(dir, "repo.git"))
	require.NoError(t, err)
	r.repo = repo
	r.restart()
	r.commit(nil)
	return r, src
}

// grep ranks files as a patient person with grep -ic could: by how many of the question's words
// each has, then by how often. It knows the same common words as the index.
func grep(texts map[string]string, question string) []string {
	words := slices.DeleteFunc(strings.FieldsFunc(strings.ToLower(question), apart), func(w string) bool { return len(w) < 2 || common[w] })
	scores := map[string]int{}
	for file, text := range texts {
		for _, word := range words {
			if n := strings.Count(text, word); n > 0 {
				scores[file] += 1_000_000 + n
			}
		}
	}
	return slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
}

// tally sums up the places at which the first right file came.
type tally struct {
	n, first, five int
	reciprocal     float64
}

func (t *tally) add(q question, found []string) (place int) {
	place = 1 + slices.IndexFunc(found[:min(len(found), 8)], func(file string) bool { return slices.Contains(q.answers, file) })
	if t.n++; place > 0 {
		t.first, t.five, t.reciprocal = t.first+1/place, t.five+min(1, 5/place), t.reciprocal+1/float64(place)
	}
	return place
}

func (t tally) String() string {
	return fmt.Sprintf("first %d/%d, in five %d/%d, mean reciprocal rank %.2f", t.first, t.n, t.five, t.n, t.reciprocal/float64(t.n))
}

// TestSearchQuality holds key-word search against grep. Run it for one half, as in -run Quality/tune.
func TestSearchQuality(t *testing.T) {
	r, src := standardLibrary(t)
	require.NoError(t, r.ready(t.Context(), r.head, Settings{}, false))
	corpus, err := r.trees.corpus(t.Context(), r.head)
	require.NoError(t, err)
	texts := map[string]string{}
	for _, file := range corpus {
		data, _ := fs.ReadFile(os.DirFS(src), file) // the benchmark adds a file of its own
		texts[file] = strings.ToLower(string(data))
	}
	for _, half := range []string{"tune", "held"} {
		t.Run(half, func(t *testing.T) {
			var ours, plain tally
			for _, q := range slices.DeleteFunc(questions(t), func(q question) bool { return q.half != half }) {
				hits, err := r.findCode(t.Context(), r.head, newQuery(q.text), func(string) bool { return true }, 8, Settings{})
				require.NoError(t, err)
				var found []string
				for _, h := range hits {
					found = append(found, h.path)
				}
				if plain.add(q, grep(texts, q.text)); ours.add(q, found) != 1 {
					t.Logf("%s %v", q.text, found[:min(len(found), 5)])
				}
			}
			t.Logf("recall: %v\ngrep:   %v", ours, plain)
			assert.Greater(t, ours.reciprocal, plain.reciprocal)
		})
	}
}

// cpu is the time that this process and its finished children have run, which a busy machine does not stretch.
func cpu() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var u syscall.Rusage
		_ = syscall.Getrusage(who, &u) // fails only for an unknown who
		total += time.Duration(u.Utime.Nano() + u.Stime.Nano())
	}
	return total
}

func BenchmarkStandardLibrary(b *testing.B) {
	r, _ := standardLibrary(b)
	r.patience = time.Hour
	all := questions(b)
	measure := func(name string, before func(), work func(question string)) {
		b.Run(name, func(b *testing.B) {
			var used time.Duration
			for i := 0; b.Loop(); i++ {
				b.StopTimer()
				before()
				start := cpu()
				b.StartTimer()
				work(all[i%len(all)].text)
				used += cpu() - start
			}
			b.ReportMetric(used.Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
	index := func(string) { require.NoError(b, r.ready(b.Context(), r.head, Settings{}, false)) }
	change := func() {
		index("")
		r.commit(files{"changed.go": strings.Repeat(fmt.Sprintf("func changedAt%d() {}\n", time.Now().UnixMilli()%9999), 300)})
	}
	assemble := func(question string) { r.Assemble(b.Context(), r.request(question+" @net/url/url.go"), Settings{}) }
	measure("FirstIndex", func() { require.NoError(b, r.Drop()); r.restart() }, index)
	measure("Reopen", func() { index(""); r.restart() }, index)
	measure("Update", change, index)
	measure("Search", func() { index("") }, func(question string) { r.search(question, "") })
	measure("Assemble", func() { index("") }, assemble)
	measure("TooShortToSearch", func() { r.Assemble(b.Context(), r.request("Tidy."), Settings{}) }, func(string) { r.Assemble(b.Context(), r.request("Tidy."), Settings{}) })
}
