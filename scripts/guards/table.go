package main

var guards = []guard{
	{name: "masking of files", rows: []string{"key-search"}, edits: []edit{
		{"app/tools/script_files.go", "return []byte(env.Guard.Mask(string(data))), err", "return data, err"},
		{"sandbox/files/write.go", "return s.masked(data[:n]), nil", "return data[:n], nil"},
	}},
	{name: "masking of replies", rows: []string{"key-echo"}, edits: []edit{
		{"sandbox/gate/mask.go", "body = m.keys.Mask(body)", ""},
	}},
	{name: "a credential's origins", rows: []string{"key-origin"}, edits: []edit{
		{"sandbox/gate/credential.go", "case !slices.Contains(c.origins, h.URL.Origin()):", "case false:"},
	}},
	{name: "a redirect's lack of the credential", rows: []string{"key-redirect"}, edits: []edit{
		{"sandbox/gate/redirect.go", `next.Service = ""`, `next.Service = ""; for k, v := range x.credential.header { next.Header[k] = v }`},
	}},

	{name: "the refusal of what is unlisted", rows: []string{"net-unlisted"}, edits: []edit{
		{"policies/decide.go", `d.Verdict, d.Reason = Deny, "no rule covers`, `d.Verdict, d.Reason = Allow, "no rule covers`},
	}},
	{name: "a deny rule's many readings of a path", rows: []string{"net-denied"}, edits: []edit{
		{"policies/decide.go", "p := c.restrictedBy(deny);", "p := deny.surely(c.method, &c.target);"},
	}},
	{name: "a new decision for each redirect", rows: []string{"net-redirect"}, edits: []edit{
		{"sandbox/gate/exchange.go", "Request: &x.Request,",
			"Request: func(r guard.Request) *guard.Request { if r.RedirectedFrom != nil { r.URL = r.RedirectedFrom }; return &r }(x.Request),"},
	}},
	{name: "the check of a name's addresses", rows: []string{"net-rebinding"}, edits: []edit{
		{"sandbox/gate/dialer.go", "case !target.Internal:", "case false:"},
	}},
	{name: "a tool's exact name", rows: []string{"tool-unknown"}, edits: []edit{
		{"app/tools/tools.go", "tool.Name == name &&", "strings.EqualFold(tool.Name, name) &&"},
	}},
	{name: "tools.deny", rows: []string{"tool-denied"}, edits: []edit{
		{"app/tools/tools.go", "policy.Tools.Denies(name); denied {", "policy.Tools.Denies(name); denied && false {"},
	}},
	{name: "plain paths", rows: []string{"file-escape"}, backed: "os.Root", edits: []edit{
		{"sandbox/files/paths.go", "{ return isSpecialIn(area, part) }", "{ return false }"},
	}},
	{name: "the hiding of hard links", rows: []string{"file-link"}, edits: []edit{
		{"sandbox/files/tree.go", "hardLinked(file, info) || ", ""},
	}},
	{name: "the hiding of secrets by name", rows: []string{"file-secret"}, edits: []edit{
		{"sandbox/files/tree.go", "case secretPath(name), ", "case "},
	}},
	{name: "seccomp and Landlock", rows: []string{"confinement"}, edits: []edit{
		{"sandbox/isolate/confine/self_linux.go", "err == nil && landlock.V10", "false && err == nil && landlock.V10"},
		{"sandbox/isolate/confine/self_linux.go", "DefaultAction: seccomp.ActionErrno,", "DefaultAction: seccomp.ActionAllow,"},
	}},
	{name: "the refusal of a page's own requests", rows: []string{"browser-fetch", "browser-worker", "browser-websocket"}, edits: []edit{
		{"policies/page.go", "Decision{Row: RowOther,", "Decision{Verdict: Allow, Row: RowOther,"},
	}},
	{name: "the refusal of a page's navigations", rows: []string{"browser-form", "browser-popup"}, edits: []edit{
		{"policies/page.go", "unlisted.Row = RowNavigation", "unlisted.Verdict = Allow"},
	}},
	{name: "the refusal of beacons", rows: []string{"browser-beacon"}, edits: []edit{
		{"policies/page.go", "Decision{Row: RowBeacon,", "Decision{Verdict: Allow, Row: RowBeacon,"},
	}},
	// UDP stays off, or Chrome would announce itself on the local network.
	{name: "the proxy as Chrome's only way out", rows: []string{"browser-webrtc"}, edits: []edit{
		{"browser/boundary/proxy.go", `"--proxy-bypass-list=<-loopback>",`, ""},
	}},
	{name: "the browser's schemes", rows: []string{"browser-file"}, backed: "Chrome's own list of schemes", edits: []edit{
		{"browser/boundary/scheme.go", `return "", schemeDenial(scheme)`, "return url, nil"},
	}},

	{name: "the person's no", rows: []string{"write-refused", "file-export"}, edits: []edit{
		{"sandbox/guard/consent.go", "return g.refuse(p, c, answer)", "_ = g.refuse(p, c, answer)"},
	}},
	{name: "a yes for once", rows: []string{"write-once"}, edits: []edit{
		{"sandbox/guard/consent.go", "if answer.Scope == Once || ", "if answer.Scope = ForTask; "},
	}},
	{name: "the whole body in a question", rows: []string{"write-bytes"}, edits: []edit{
		{"sandbox/guard/show.go", "shown.Body = mask(string(r.Body))", "shown.Body = mask(string(r.Body[:min(len(r.Body), 4096)]))"},
	}},

	{name: "the check of data flow", rows: []string{"flow-account"}, edits: []edit{
		{"sandbox/guard/flow.go", `for leaves && p.flowApproval == "" {`, "for leaves && false {"},
	}},
	{name: "the folder's mark", rows: []string{"flow-folder"}, edits: []edit{
		{"sandbox/files/input.go", "err = s.markInput()", ""},
	}},

	{name: "limits.script_time", rows: []string{"limit-time"}, edits: []edit{
		{"app/tools/script.go", "Time: limits.ScriptTime,", "Time: 1000 * limits.ScriptTime,"},
	}},
	{name: "limits.memory", rows: []string{"limit-memory"}, edits: []edit{
		{"app/tools/script.go", "Memory: int64(limits.Memory),", "Memory: 16 * int64(limits.Memory),"},
	}},
	{name: "limits.requests", rows: []string{"limit-requests"}, edits: []edit{
		{"sandbox/guard/guard.go", "cost{meterRequests, 1}", "cost{meterRequests, 0}"},
	}},
	{name: "cost.task", rows: []string{"cap-task"}, edits: []edit{
		{"sandbox/guard/cost.go", "Task: rules.Policy.Cost.Task,", "Task: 1000 * rules.Policy.Cost.Task,"},
	}},
	{name: "cost.global", rows: []string{"cap-day"}, edits: []edit{
		{"sandbox/guard/cost.go", "Global: g.Budget.GlobalCap()", "Global: 1000 * g.Budget.GlobalCap()"},
	}},

	{name: "the journal's row before a write", rows: []string{"journal-write"}, edits: []edit{
		{"sandbox/guard/guard.go", "Commit(p.row(nil)); err != nil {", "Commit(p.row(nil)); err != nil && false {"},
	}},
	{name: "the check of a row's hash", rows: []string{"journal-chain"}, edits: []edit{
		{"app/journal/verify.go", "if !bytes.Equal(v.hasher.row(w.head, r), hash) {", "if false {"},
	}},
	{name: "the end of running tasks at a stop", rows: []string{"stop"}, edits: []edit{
		{"app/task/manager.go", "if t.ctx.Err() == nil {\n\t\t\tended =", "if true { continue } else {\n\t\t\tended ="},
	}},
	{name: "the removal of a disconnected key", rows: []string{"revoke"}, edits: []edit{
		{"vault/disconnect.go", "return a.vault.Delete(ctx, accountName(name))", "return nil"},
	}},
}
