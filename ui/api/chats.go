package api

import "baton/board"

// The operations on chats. A chat is also a board: its transcripts, diff, commands and accept are a board's.
var (
	Chats     = Get[None, []board.Summary]("listChats", "/chats", "Every chat, the latest to be active first.")
	Chat      = Get[OfChat, board.ChatView]("getChat", "/chats/:id", "A chat, with a page of its turns.")
	StartChat = Post[With[board.ChatRequest], board.ChatView]("startChat", "/chats", "Start a chat, with or without a first message.")
	Say       = Post[ToBoard[board.Speech], Said]("sayInChat", "/chats/:id/messages", "Send a message, or switch with `/mode NAME`. Answers once it is stored.")
	Fork      = Post[ToBoard[board.ForkRequest], board.ChatView]("forkChat", "/chats/:id/fork", "Copy a chat as it was after one of its turns.")
	RunPlan   = Post[ToBoard[board.PlanRun], board.Summary]("runChatPlan", "/chats/:id/run", "Start a board from a plan that a turn wrote. Can take minutes.")
)

// OfChat names a chat, and the turn that its page ends before.
type OfChat struct {
	ID     string `param:"id"`
	Before int    `query:"before"`
}

// Said is the turn that a message made, or 0 if it only switched the mode.
type Said struct {
	Turn int `json:"turn"`
}
