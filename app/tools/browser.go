package tools

import (
	"context"

	"gatehouse/browser"
	"gatehouse/sandbox/fault"
)

// The names and arguments are Playwright MCP's, so that an agent that knows it
// needs nothing new. The list is sent to the model with every turn, so it is terse.
var (
	targetParam   = param{"target", text, required, "A ref from the snapshot, or a unique CSS selector"}
	withinParam   = param{"target", text, optional, "Only this ref; e7.. is from that ref on"}
	elementParam  = param{"element", text, optional, ""}
	askParam      = param{"ask", boolean, optional, "Ask the person about the writes this causes"}
	buttonParam   = param{"button", oneOf("left", "right", "middle"), optional, ""}
	browserLooks  = Hints{ReadOnly: true}
	browserMoves  = Hints{OpenWorld: true}
	browserActs   = Hints{Destructive: true, OpenWorld: true}
	formFieldKind = objectOf(
		elementParam, param{"target", text, required, ""}, param{"name", text, required, ""},
		param{"type", oneOf("textbox", "checkbox", "radio", "combobox", "slider"), required, ""},
		param{"value", text, required, `"true" or "false" for a checkbox; an option's text for a combobox`},
	)
)

func coordinate(name string) param { return param{name, number, required, ""} }

var browserTools = []*Tool{
	browserTool("browser_navigate", "Open a URL in a throwaway browser. Returns the page's snapshot; later actions return what changed in it.",
		browserMoves, (*browser.Browser).Navigate, param{"url", text, required, ""}, askParam),
	browserTool("browser_navigate_back", "Go back one page.", browserMoves, (*browser.Browser).Back, askParam),
	browserTool("browser_snapshot", "The whole page as an accessibility tree, with refs to act on.", browserLooks, (*browser.Browser).Snapshot,
		withinParam, param{"depth", number, optional, ""}, param{"boxes", boolean, optional, "Add each element's position"}),
	browserTool("browser_find", "Search the page's snapshot, however large it is.", browserLooks, (*browser.Browser).Find,
		param{"text", text, optional, ""}, param{"regex", text, optional, ""}),
	browserTool("browser_read", "The page as Markdown, for reading.", browserLooks, (*browser.Browser).Read, withinParam),
	browserTool("browser_take_screenshot", "A picture of the page or of an element.", browserLooks, (*browser.Browser).Screenshot,
		elementParam, withinParam, param{"type", oneOf("png", "jpeg", "webp"), optional, ""}, param{"fullPage", boolean, optional, ""},
		param{"scale", oneOf("css", "device"), optional, ""}),
	browserTool("browser_click", "Click an element.", browserActs, (*browser.Browser).Click,
		elementParam, targetParam, param{"doubleClick", boolean, optional, ""}, buttonParam,
		param{"modifiers", listOf(oneOf("Alt", "Control", "ControlOrMeta", "Meta", "Shift")), optional, ""}, askParam),
	browserTool("browser_hover", "Move the mouse over an element.", browserMoves, (*browser.Browser).Hover, elementParam, targetParam, askParam),
	browserTool("browser_type", "Replace the text of a field.", browserActs, (*browser.Browser).Type,
		elementParam, targetParam, param{"text", text, required, ""}, param{"submit", boolean, optional, "Then press Enter"},
		param{"slowly", boolean, optional, "One key at a time"}, askParam),
	browserTool("browser_fill_form", "Fill several fields at once.", browserActs, (*browser.Browser).FillForm,
		param{"fields", listOf(formFieldKind), required, ""}, askParam),
	browserTool("browser_select_option", "Choose options of a select.", browserActs, (*browser.Browser).SelectOption,
		elementParam, targetParam, param{"values", texts, required, ""}, askParam),
	browserTool("browser_press_key", "Press a key.", browserActs, (*browser.Browser).PressKey,
		param{"key", text, required, "Such as Enter, ArrowLeft or Control+a"}, askParam),
	browserTool("browser_drag", "Drag one element onto another.", browserActs, (*browser.Browser).Drag,
		param{"startElement", text, optional, ""}, param{"startTarget", text, required, ""},
		param{"endElement", text, optional, ""}, param{"endTarget", text, required, ""}, askParam),
	browserTool("browser_mouse_click_xy", "Click at a point of the viewport, in CSS pixels.", browserActs, (*browser.Browser).ClickAt,
		elementParam, coordinate("x"), coordinate("y"), buttonParam, param{"clickCount", number, optional, ""}, askParam),
	browserTool("browser_mouse_drag_xy", "Drag from one point to another.", browserActs, (*browser.Browser).DragAt,
		elementParam, coordinate("startX"), coordinate("startY"), coordinate("endX"), coordinate("endY"), askParam),
	browserTool("browser_mouse_wheel", "Turn the mouse wheel.", browserMoves, (*browser.Browser).Wheel,
		param{"deltaX", number, optional, ""}, param{"deltaY", number, optional, ""}, askParam),
	browserTool("browser_file_upload", "Give files to the open file chooser; with none, cancel it.", browserActs, (*browser.Browser).Upload,
		param{"paths", texts, optional, "The task's own files, as file_list names them"}, askParam),
	browserTool("browser_handle_dialog", "Answer an alert, confirm or prompt.", browserActs, (*browser.Browser).HandleDialog,
		param{"accept", boolean, required, ""}, param{"promptText", text, optional, ""}, askParam),
	browserTool("browser_wait_for", "Wait for text to appear or go, or for some seconds.", browserLooks, (*browser.Browser).WaitFor,
		param{"time", number, optional, ""}, param{"text", text, optional, ""}, param{"textGone", text, optional, ""}, askParam),
	browserTool("browser_tabs", "List, open, close or select tabs.", browserMoves, (*browser.Browser).Tabs,
		param{"action", oneOf("list", "new", "close", "select"), required, ""}, param{"index", number, optional, ""}, param{"url", text, optional, ""}, askParam),
	browserTool("browser_resize", "Resize the viewport.", browserMoves, (*browser.Browser).Resize, coordinate("width"), coordinate("height")),
	browserTool("browser_evaluate", "Run JavaScript in the page. A last resort: it may ask the person, and afterwards every request needs a rule.",
		browserActs, (*browser.Browser).Evaluate,
		elementParam, param{"target", text, optional, ""}, param{"function", text, required, "() => …, or (element) => … with a target"}, askParam),
	browserTool("browser_console_messages", "The page's console.", browserLooks, (*browser.Browser).Console,
		param{"level", oneOf("error", "warning", "info", "debug"), optional, ""}, param{"all", boolean, optional, "Also from before the last navigation"}),
	browserTool("browser_network_requests", "The page's requests.", browserLooks, (*browser.Browser).Requests,
		param{"static", boolean, optional, "Also images, scripts and styles"}, param{"filter", text, optional, "A regex for the URL"}),
	browserTool("browser_close", "Close the browser, and destroy its cookies and storage.", Hints{Destructive: true, Idempotent: true}, (*browser.Browser).Quit),
	browserTool("pause_for_human",
		"Hand the page to the person for a CAPTCHA, a sign-in or the like, and wait until they are done. "+
			"For a 2FA code, give its field as target: they type it, and you never see it.",
		browserActs, (*browser.Browser).PauseForHuman,
		param{"reason", text, required, "Shown to the person"}, param{"kind", oneOf("captcha", "code", "login", "other"), required, ""},
		param{"target", text, optional, "The code's field"}),
}

// browserTool makes a tool of one of the browser's methods. The browser itself
// puts in the journal what was done, since only it knows which text is a password.
func browserTool[A any](name, description string, hints Hints, method func(*browser.Browser, context.Context, A) (browser.Result, error), params ...param) *Tool {
	tool := handle(newTool(Info{Name: name, Description: description, Hints: hints}, params...), func(ctx context.Context, env *Env, args A) Result {
		seen, err := method(env.Browser, ctx, args)
		if err != nil {
			return Result{Error: fault.From(err, fault.Network), Prose: seen.Text}
		}
		result := Result{Prose: seen.Text}
		if seen.Image != nil {
			result.Images = []Image{{seen.ImageType, seen.Image}}
		}
		return result
	}, nil)
	tool.scriptable = true
	return tool
}
