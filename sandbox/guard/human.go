package guard

import "context"

// What a question of KindHuman may need of the person.
const (
	NeedCaptcha = "captcha"
	NeedCode    = "code"
	NeedLogin   = "login"
	NeedOther   = "other"
)

// Human is what a question of KindHuman asks the person to do.
type Human struct {
	// Need is "captcha", "code", "login" or "other".
	Need string `json:"need"`
	// Origin is the page's, or for a code that of the frame that will get it.
	Origin string `json:"origin"`
	// Reason is the agent's text, and Field the page's.
	Reason string `json:"reason"`
	Field  string `json:"field,omitempty"`
	// View is the tab, for every need but a code.
	View View `json:"-"`
}

// View lets the person see and work a tab. It is dead once its question has closed.
type View interface {
	// Next waits until there is something new to show, and fails once the view
	// is dead. One goroutine at a time may call it.
	Next(ctx context.Context) (Scene, error)
	// Send passes on what the person did, in order. It never blocks.
	Send(Input)
}

// Scene is what a View shows at one moment.
type Scene struct {
	// Origin is that of the page in the picture, and FrameOrigin that of the
	// frame that has the keyboard, if it is another. The browser vouches for both.
	Origin, FrameOrigin string
	PopUp               bool // the page is one that the tab has opened
	// JPEG is the picture, if there is one yet. Width and Height are its size in
	// the page's own pixels, in which an Input is placed.
	JPEG          []byte
	Width, Height float64
	// Prompt, if set, must be answered before the page takes other input.
	Prompt *Prompt
}

// Prompt is a part of a page that is in no picture: a JavaScript dialog, or the
// list of a select. Its texts are the page's.
type Prompt struct {
	Text      string
	WantsText bool
	Options   []string
}

// Gesture is a kind of Input.
type Gesture int

// The gestures, and the fields of Input that each uses.
const (
	Move       Gesture = iota + 1 // X, Y
	Press                         // X, Y; the main button
	Release                       // X, Y
	Wheel                         // X, Y, DX, DY
	Type                          // Text, typed or pasted
	Key                           // Text, a key's name on the web, such as "Enter" or "a"; Shift, Control
	Back                          // to the page before, or out of a pop-up
	Reload                        // the page
	Accept                        // the Prompt, with Text or Option
	DropPrompt                    // the Prompt is cancelled
)

// Input is one thing that the person did in a View.
type Input struct {
	Gesture        Gesture
	X, Y, DX, DY   float64
	Text           string
	Option         int
	Shift, Control bool // Control is Cmd on macOS
}
