package ui

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"baton/board"
)

// These measure the pages alone: the hub behind them is in memory.

func BenchmarkServe5000Tasks(b *testing.B) {
	s := (&fake{views: []board.View{largeBoard(5000)}}).server()
	for name, path := range map[string]string{"board": "", "filter": "?q=number+43", "graph": "/graph", "report": "/report"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				get(b, s, "/boards/large"+path)
			}
		})
	}
}

// opening times a page in the browser, from asking for it until it has painted ready.
func opening(b *testing.B, fill func(*fake), path, ready string) {
	f, server := start(b)
	fill(f)
	w := browse(b, server.URL, "/modes")
	for b.Loop() {
		w.visit(path)
		w.until(`document.querySelector(%q)`, ready)
		eval[bool](w, `new Promise((painted) => requestAnimationFrame(() => setTimeout(painted, 0, true)))`)
	}
}

func BenchmarkOpen5000Tasks(b *testing.B) {
	opening(b, func(f *fake) { f.views = append(f.views, largeBoard(5000)) }, "/boards/large", "#needs .count")
}

func BenchmarkOpen100MBTranscript(b *testing.B) {
	opening(b, func(f *fake) {
		for output := strings.Repeat("a line that a test has printed\n", 1700); len(f.journal) < 4000; {
			f.journal = turn(f.journal, "Running the tests **again**.", "run_command", `{"command":"go test ./..."}`, output)
		}
	}, "/boards/export/tasks/encoder", ".streaming")
}

func BenchmarkOpen2000FileDiff(b *testing.B) {
	opening(b, func(f *fake) {
		f.changes, f.patches = nil, map[string]string{}
		for i := range 2000 {
			path := fmt.Sprintf("package%d/file%d.go", i/20, i)
			f.changes, f.patches[path] = append(f.changes, board.Change{Path: path, Status: "modified", Added: 9}), samplePatches["export/csv.go"]
		}
	}, "/boards/export/accept", ".patch")
}

// BenchmarkChangeReachesThePage has twenty transcripts stream, at twenty events a second each.
func BenchmarkChangeReachesThePage(b *testing.B) {
	f, server := start(b)
	f.views = append(f.views, largeBoard(5000))
	w := browse(b, server.URL, "/boards/large")
	var streams sync.WaitGroup
	b.Cleanup(streams.Wait)
	for i := range 20 {
		streams.Go(func() {
			for tick := time.Tick(50 * time.Millisecond); b.Context().Err() == nil; <-tick {
				f.change(board.Event{Board: "large", Task: fmt.Sprint("t", 2000+i), Journal: true}, func() { f.views[3].Usage.Cost += 0.01 })
			}
		})
	}
	for i := 0; b.Loop(); i++ {
		reason := fmt.Sprint("change ", i)
		f.change(board.Event{Board: "large", Task: "t1666"}, func() { f.views[3].Tasks[1666].Reason = reason })
		w.shows("#card-t1666", reason)
	}
}
