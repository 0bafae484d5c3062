package launcher

import (
	"errors"
	"slices"
	"strconv"
)

// ProxyPort stands for the port of the proxy in Orders.Env.
const ProxyPort = "{baton-proxy-port}"

// Orders tell the launcher how to confine itself and what to become.
type Orders struct {
	Argv     []string // Argv[0] is an absolute path
	Env      []string
	Dir      string
	Ports    []int // to listen on at 127.0.0.1; 0 is the proxy, on any free port
	Landlock Landlock
}

// Landlock is a ruleset in the kernel's terms. The zero value restricts nothing.
type Landlock struct {
	FS, Net, Scoped int // the rights that are denied unless granted
	Grants          []Grant
}

// Grant allows access to a file, or to everything beneath a folder.
type Grant struct {
	Path   string
	Access int
}

// Encode returns the orders as the launcher reads them. It cannot wait for
// encoding/json to be initialised, so each value is text that ends with a NUL.
func (o Orders) Encode() ([]byte, error) {
	var w wire
	w.orders(&o)
	return w.data, w.err
}

func decode(data []byte) (Orders, error) {
	var o Orders
	w := wire{data: data, reading: true}
	w.orders(&o)
	return o, w.err
}

// wire reads or writes values, so that one list of fields serves for both.
type wire struct {
	data    []byte
	reading bool
	err     error
}

func (w *wire) orders(o *Orders) {
	list(w, &o.Argv, w.text)
	list(w, &o.Env, w.text)
	w.text(&o.Dir)
	list(w, &o.Ports, w.number)
	w.number(&o.Landlock.FS)
	w.number(&o.Landlock.Net)
	w.number(&o.Landlock.Scoped)
	list(w, &o.Landlock.Grants, func(g *Grant) { w.text(&g.Path); w.number(&g.Access) })
}

func (w *wire) text(s *string) {
	if !w.reading {
		if endOfText([]byte(*s)) >= 0 {
			w.err = errors.New("an argument or variable holds a NUL byte")
		}
		w.data = append(append(w.data, *s...), 0)
	} else if end := endOfText(w.data); end >= 0 {
		*s, w.data = string(w.data[:end]), w.data[end+1:]
	} else {
		w.err = errors.New("the orders are cut short")
	}
}

func endOfText(data []byte) int { return slices.Index(data, 0) }

func (w *wire) number(n *int) {
	text := strconv.Itoa(*n)
	w.text(&text)
	*n, _ = strconv.Atoi(text) // only Encode writes it
}

func list[T any](w *wire, items *[]T, item func(*T)) {
	length := len(*items)
	if w.number(&length); w.reading && length > 0 {
		*items = make([]T, length)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}
