package remote

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"baton/activities/stage"
	"baton/board"
)

// Hub is what the server needs: the runner's view of the hub, and its code and tokens.
type Hub interface {
	stage.Hub
	TokenName(ctx context.Context, secret string) (string, error)
	SendCode(ctx context.Context, out io.Writer, projectID, want string, have []string) error
	TakeWork(ctx context.Context, c board.Claim, bundle io.Reader) error
}

// Server answers runners.
type Server struct {
	Hub     Hub
	Version string
	// OwnToken is the hub's own, which opens everything and so this too.
	OwnToken string
}

func (s Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	who, err := s.admit(r)
	if err == nil {
		err = s.route(stage.WithCaller(r.Context(), who), w, r)
	}
	if err != nil {
		status, e := pack(err)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(e) // if this fails, nobody is left to tell
	}
}

// admit checks the token on every call, so that revoking one takes effect at once.
func (s Server) admit(r *http.Request) (who stage.Identity, err error) {
	secret := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if s.OwnToken == "" || subtle.ConstantTimeCompare([]byte(secret), []byte(s.OwnToken)) == 0 {
		if who.Token, err = s.Hub.TokenName(r.Context(), secret); err != nil {
			return who, err
		} else if who.Token == "" {
			return who, board.Errorf(rejected, "its token is unknown or revoked; make one on the hub with `baton runner token NAME`")
		}
	}
	if theirs := r.Header.Get(versionHeader); theirs != s.Version {
		return who, board.Errorf(rejected, "the hub is Baton %s and the runner is %.60s; run the same on both", s.Version, theirs)
	}
	if who.Runner = r.Header.Get(runnerHeader); !board.ValidID(who.Runner) {
		return who, board.Errorf(rejected, "its name is not valid")
	}
	return who, nil
}

func (s Server) route(ctx context.Context, w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	switch method, isCall := strings.CutPrefix(r.URL.Path, callPath); {
	case r.Method != http.MethodPost:
	case isCall:
		return s.call(ctx, w, method, http.MaxBytesReader(w, r.Body, maxCall))
	case r.URL.Path == showPath:
		var sights []shown
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxCall)).Decode(&sights)
		for _, one := range sights {
			s.Hub.Show(one.Stage, one.Sight)
		}
		return err
	case r.URL.Path == codePath:
		return s.Hub.SendCode(ctx, w, query.Get("project"), query.Get("want"), query["have"])
	case r.URL.Path == workPath:
		c := board.Claim{StageID: board.StageID{Board: query.Get("board"), Task: query.Get("task")}}
		c.N, _ = strconv.Atoi(query.Get("n")) // a claim with a wrong number is fenced out
		c.Fence, _ = strconv.Atoi(query.Get("fence"))
		return s.Hub.TakeWork(ctx, c, http.MaxBytesReader(w, r.Body, maxBundle))
	}
	return board.Errorf(board.NotFound, "there is no %s %s", r.Method, r.URL.Path)
}

// call runs a method of stage.Hub, and can reach no other. Each takes a context, and returns an
// error last.
func (s Server) call(ctx context.Context, w http.ResponseWriter, name string, body io.Reader) error {
	var hub stage.Hub = s.Hub
	method := reflect.ValueOf(&hub).Elem().MethodByName(name)
	if !method.IsValid() || method.Type().NumOut() == 0 {
		return board.Errorf(board.NotFound, "the hub has no method %q", name)
	}
	in, targets := []reflect.Value{reflect.ValueOf(ctx)}, []any{}
	for i := 1; i < method.Type().NumIn(); i++ {
		argument := reflect.New(method.Type().In(i))
		in, targets = append(in, argument.Elem()), append(targets, argument.Interface())
	}
	if err := json.NewDecoder(body).Decode(&targets); err != nil {
		return board.Errorf(board.Invalid, "the arguments of %s: %v", name, err)
	}
	out := method.Call(in)
	if err, _ := reflect.TypeAssert[error](out[len(out)-1]); err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(out[0].Interface())
}
