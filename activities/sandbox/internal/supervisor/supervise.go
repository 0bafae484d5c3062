package supervisor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// progressEvery is how often a running command's record is brought up to date.
const progressEvery = 200 * time.Millisecond

type supervisor struct {
	spec   Spec
	stop   *os.File
	record *os.File
	output Clip
	egress egress
}

// supervise runs one command. An error with the record left empty means that
// the command never ran.
func supervise() error {
	link := inherit(3)
	defer link.Close()
	files, _ := receiveFiles(link, 2)
	if len(files) != 2 {
		return errors.New("no command was assigned")
	}
	s := supervisor{stop: files[0], record: files[1]}
	if err := json.NewDecoder(link).Decode(&s.spec); err != nil {
		return fmt.Errorf("read the command: %w", err)
	}
	err := s.run()
	for _, dir := range s.spec.Remove {
		err = errors.Join(err, RemoveTree(dir))
	}
	// Unlocking here wakes the hub without waiting for this process to be torn down.
	return errors.Join(err, s.record.Close())
}

func (s *supervisor) run() error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	began := time.Now()
	tree, drain, err := s.start()
	if err != nil {
		return err
	}
	launched := make(chan error, 1)
	go func() { launched <- s.release(tree) }()

	state := s.watch(tree, signals)
	code := tree.end()
	drain()
	switch err := <-launched; {
	case errors.Is(err, errNoLauncher) && state != Exited:
		code = killedCode // it was ended before it could start
	case errors.Is(err, errNoLauncher):
		return errors.Join(fmt.Errorf("%w: %s", err, s.output.Bytes()), unclaim(s.record))
	case err != nil:
		return errors.Join(err, unclaim(s.record))
	}
	s.egress.close()
	return Record{state, code, s.egress.refusedHosts(), time.Since(began), s.output.Bytes()}.write(s.record)
}

// start starts the launcher. Drain waits for the last of its output.
func (s *supervisor) start() (t *tree, drain func(), err error) {
	if s.spec.Piped {
		t, err = startTree(s.spec.Wrapper, os.Stdin, os.Stdout, os.Stderr)
		return t, func() {}, errors.Join(err, os.Stdin.Close(), os.Stdout.Close())
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer w.Close()
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(&s.output, r) // ends at the deadline if a process escaped with the pipe
	}()
	t, err = startTree(s.spec.Wrapper, os.Stdin, w, w)
	return t, func() { _ = r.SetReadDeadline(time.Now().Add(grace)); <-copied }, err
}

// release claims the run while the sandbox is being set up, and only then lets
// the launcher go on.
func (s *supervisor) release(t *tree) error {
	defer t.launcher.Close()
	if err := claim(s.record); err != nil {
		return err
	}
	listeners, err := handOver(t.launcher, s.spec.Launch)
	if len(listeners) > 0 {
		go s.egress.serveOnDemand(listeners, s.spec.Routes, &s.output)
	}
	close(t.released)
	return err
}

// watch records progress until the command ends or has to be ended. A signal,
// as at shutdown, leaves the outcome unknown.
func (s *supervisor) watch(t *tree, signals <-chan os.Signal) State {
	stopped := make(chan struct{})
	go func() {
		_, _ = s.stop.Read(make([]byte, 1))
		close(stopped)
	}()
	var timeout <-chan time.Time
	if s.spec.Timeout > 0 {
		timeout = time.After(s.spec.Timeout)
	}
	for progress, last := time.Tick(progressEvery), (Record{}); ; {
		select {
		case <-t.exited:
			return Exited
		case <-timeout:
			return TimedOut
		case <-stopped:
			return Stopped
		case <-signals:
			return Started
		case <-progress:
			last = s.progress(t, last)
		}
	}
}

// progress writes the record if the command has started and has news.
func (s *supervisor) progress(t *tree, last Record) Record {
	select {
	case <-t.released:
	default:
		return last
	}
	now := Record{State: Started, Refused: s.egress.refusedHosts(), Output: s.output.Bytes()}
	if len(now.Refused) != len(last.Refused) || !bytes.Equal(now.Output, last.Output) {
		_ = now.write(s.record) // the final write reports a broken disk
	}
	return now
}
