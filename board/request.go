package board

// Request asks for a new board. It holds a goal, a plan or both.
type Request struct {
	ID   string `json:"id,omitempty"` // made from the goal if empty
	Repo string `json:"repo"`         // an absolute path in the user's checkout
	Goal string `json:"goal,omitempty"`
	// A plan is given in one of three ways: as tasks, as the text of a file, or as a file's path.
	Plan     *Plan  `json:"plan,omitempty"`
	PlanText string `json:"plan_text,omitempty"`
	PlanPath string `json:"plan_path,omitempty"` // absolute, or relative to the repository
	PlanTag  string `json:"plan_tag,omitempty"`
	// Issue is the backlog card that the board starts from. Given alone, it supplies the goal and the plan.
	Issue int64 `json:"issue,omitempty"`
	// Reorder has the orchestrator work out the plan's true dependencies first.
	Reorder bool `json:"reorder,omitempty"`

	Check       string `json:"check,omitempty"`
	Setup       string `json:"setup,omitempty"`
	Model       string `json:"model,omitempty"`
	Agent       string `json:"agent,omitempty"`
	Profile     string `json:"profile,omitempty"`
	Limits      Limits `json:"limits,omitzero"`
	AllowRed    bool   `json:"allow_red,omitempty"`
	NoReview    bool   `json:"no_review,omitempty"`
	ApproveEach bool   `json:"approve_each,omitempty"`
	Yes         bool   `json:"yes,omitempty"` // start a goal's tasks unseen
	// OpenNetwork is the user's yes to a sandbox that cannot filter the network.
	OpenNetwork bool `json:"open_network,omitempty"`
}

// Preview is what a request would start. Making one changes nothing.
type Preview struct {
	ID     string   `json:"id"`
	Repo   string   `json:"repo"`
	Plan   Plan     `json:"plan"` // with the check and the set-up command that will be used
	Model  string   `json:"model,omitempty"`
	Agent  string   `json:"agent,omitempty"` // in place of a model
	Limits Limits   `json:"limits"`
	Notes  []string `json:"notes,omitempty"` // to show before starting
	// Sequential plans state only a top-to-bottom order: offer Reorder.
	Sequential bool `json:"sequential,omitempty"`
	// Prose means that the plan's text has no tasks. Plan.Goal holds it, to offer as a goal.
	Prose bool `json:"prose,omitempty"`
	// Unfiltered, if set, is a question that needs a yes (Request.OpenNetwork) before the board starts.
	Unfiltered string `json:"unfiltered,omitempty"`
}

// Action is something that a person can do to a board or a task.
type Action string

// The actions.
const (
	ActPause   Action = "pause"
	ActResume  Action = "resume" // takes Limits too
	ActCancel  Action = "cancel"
	ActRetry   Action = "retry" // with no task, every failed one
	ActSkip    Action = "skip"
	ActApprove Action = "approve" // with no task, the only open ask
	ActDeny    Action = "deny"
	ActTell    Action = "tell" // with no task, every worker under way; with one, answers its question
	ActAdd     Action = "add"
	ActEdit    Action = "edit"
	ActSet     Action = "set"
	ActSync    Action = "sync"
	ActAllow   Action = "allow" // a host, for the rest of the board
)

// Command is an action with its arguments.
type Command struct {
	Action Action `json:"action"`
	Task   string `json:"task,omitempty"`
	// Ask, if set, must be the id of the open ask, so that a yes cannot reach one that its giver never saw.
	Ask      int64     `json:"ask,omitempty"`
	Always   bool      `json:"always,omitempty"` // approve for the rest of the board
	Text     string    `json:"text,omitempty"`
	Comments []Comment `json:"comments,omitempty"`
	Rejected []string  `json:"rejected,omitempty"` // files, with deny
	Mended   bool      `json:"mended,omitempty"`   // retry from the folder that open made
	Tasks    []Task    `json:"tasks,omitempty"`    // to add or edit; with approve, the plan as edited
	Limits   Limits    `json:"limits,omitzero"`
	Host     string    `json:"host,omitempty"`
	Repo     string    `json:"repo,omitempty"` // with set: where the user's checkout has moved to
}

// Acceptance is what accepting a board would do to the user's branch.
type Acceptance struct {
	Board   string   `json:"board"`
	Kind    Kind     `json:"kind"`
	Onto    string   `json:"onto"` // the user's branch
	Tip     string   `json:"tip"`  // of the board's branch
	Changes []Change `json:"changes"`
	// Conflicts cannot be merged. InTheWay are the user's own modified, untracked or ignored files.
	Conflicts []string `json:"conflicts,omitempty"`
	InTheWay  []string `json:"in_the_way,omitempty"`
	Flags     []Flag   `json:"flags,omitempty"`
	Message   string   `json:"message"`            // proposed for the commit
	Warnings  []string `json:"warnings,omitempty"` // such as that the board is red or unfinished
	PlanPath  string   `json:"plan_path,omitempty"`
}

// AcceptRequest is the user's yes to some files of an Acceptance, and to the commit.
type AcceptRequest struct {
	Tip       string   `json:"tip"` // that they reviewed
	Paths     []string `json:"paths"`
	Deletions bool     `json:"deletions,omitempty"` // their yes to the deletions among Paths
	Message   string   `json:"message,omitempty"`
	Tick      bool     `json:"tick,omitempty"` // tick the finished tasks in the source plan
}

// Accepted is the commit that accepting made.
type Accepted struct {
	Commit string   `json:"commit"`
	Branch string   `json:"branch"`
	Files  int      `json:"files"`
	Notes  []string `json:"notes,omitempty"`
}

// PushRequest is the user's yes to pushing a board's branch.
type PushRequest struct {
	Tip         string `json:"tip,omitempty"` // that they saw; the push is refused if more has landed
	Remote      string `json:"remote,omitempty"`
	PullRequest bool   `json:"pull_request,omitempty"`
}

// Pushed says where a branch went.
type Pushed struct {
	Remote string `json:"remote"`
	Branch string `json:"branch"`
	URL    string `json:"url,omitempty"` // of the pull request
}

// CleanRequest asks what could be freed and, with Delete, frees it.
type CleanRequest struct {
	Board    string `json:"board,omitempty"` // remove this finished board altogether
	Delete   bool   `json:"delete,omitempty"`
	Unlanded bool   `json:"unlanded,omitempty"` // also work that never landed
}

// Leftover is something that cleaning can free.
type Leftover struct {
	What     string `json:"what"`
	Bytes    int64  `json:"bytes"`
	Unlanded bool   `json:"unlanded,omitempty"`
	Deleted  bool   `json:"deleted,omitempty"`
}
