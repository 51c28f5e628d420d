package core

import "gatehouse/app/chat"

// Chat returns the window's conversation, which outlives the window.
func (c *Core) Chat() *chat.Chat { return c.chat }
