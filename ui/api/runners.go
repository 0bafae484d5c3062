package api

import "baton/board"

// The operations on runners.
var (
	Fleet       = Get[None, board.Fleet]("listRunners", "/runners", "The runners that work for the hub, and their tokens.")
	AddToken    = Post[With[TokenName], board.RunnerToken]("addRunnerToken", "/runners/tokens", "Make a runner token. Its secret is shown only here.")
	RevokeToken = Post[With[TokenName], None]("revokeRunnerToken", "/runners/tokens/revoke", "Revoke a runner token.")
)

// TokenName names a runner token.
type TokenName struct {
	Name string `json:"name"`
}
