package lsp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"sync"
)

const maxMessage = 32 << 20

// message is a JSON-RPC request, notification or response.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *refusal        `json:"error,omitempty"`
}

// refusal is a server's answer to a request that it cannot meet.
type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message }

// conn speaks to a server, one request at a time. Closing the streams interrupts it.
type conn struct {
	writing sync.Mutex
	out     io.Writer
	lastID  int

	responses chan message // closed when the server's output ends
	err       error        // why it ended
}

// dial has handle answer the server's requests and hear its notifications, in order.
func dial(in io.Reader, out io.Writer, handle func(message) json.RawMessage) *conn {
	c := &conn{out: out, responses: make(chan message, 1)}
	go func() {
		defer close(c.responses)
		for reader := textproto.NewReader(bufio.NewReader(in)); c.err == nil; {
			c.err = c.receive(reader, handle)
		}
	}()
	return c
}

func (c *conn) receive(reader *textproto.Reader, handle func(message) json.RawMessage) error {
	m, err := read(reader)
	switch {
	case err != nil:
		return err
	case m.Method == "":
		select {
		case c.responses <- m:
		default: // nothing asked for it
		}
	case m.ID == nil:
		handle(m)
	default: // reading goes on meanwhile, as the server may be blocked on writing
		answer := message{ID: m.ID, Result: handle(m)}
		go func() { _ = c.send(answer) }()
	}
	return nil
}

func read(reader *textproto.Reader) (m message, err error) {
	header, err := reader.ReadMIMEHeader()
	if err != nil {
		return m, err
	}
	size, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil || size < 0 || size > maxMessage {
		return m, fmt.Errorf("a message has no length, or is over %d MB", maxMessage>>20)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(reader.R, body); err != nil {
		return m, err
	}
	return m, json.Unmarshal(body, &m)
}

func (c *conn) send(m message) error {
	m.Version = "2.0"
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err = fmt.Fprintf(c.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return err
}

func (c *conn) notify(method string, params any) error { return c.post(nil, method, params) }

func (c *conn) post(id json.RawMessage, method string, params any) error {
	data, err := json.Marshal(params)
	if err != nil {
		return err
	}
	return c.send(message{ID: id, Method: method, Params: data})
}

// call decodes the answer into result, which a null leaves as it is.
func (c *conn) call(method string, params, result any) error {
	c.lastID++
	id := strconv.Itoa(c.lastID)
	if err := c.post(json.RawMessage(id), method, params); err != nil {
		return err
	}
	for m := range c.responses {
		switch {
		case string(m.ID) != id:
		case m.Error != nil:
			return m.Error
		case m.Result == nil:
			return nil
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
	return c.err
}

func refused(err error) bool {
	_, ok := errors.AsType[*refusal](err)
	return ok
}
