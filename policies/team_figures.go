package policies

// TeamsFigures lists the limits whose figure in force is the team's, so that no local edit raises it.
func (r *Rules) TeamsFigures() (keys []string) {
	if r.Team == nil {
		return nil
	}
	p, t := r.Policy, r.Team.Policy
	note := func(key string, theirs bool) {
		if theirs {
			keys = append(keys, key)
		}
	}
	note("limits.time", p.Limits.Time == t.Limits.Time)
	note("limits.idle", p.Limits.Idle == t.Limits.Idle)
	note("limits.script_time", p.Limits.ScriptTime == t.Limits.ScriptTime)
	note("limits.memory", p.Limits.Memory == t.Limits.Memory)
	note("limits.requests", p.Limits.Requests == t.Limits.Requests)
	note("limits.bytes_in", p.Limits.BytesIn == t.Limits.BytesIn)
	note("limits.bytes_out", p.Limits.BytesOut == t.Limits.BytesOut)
	note("limits.response", p.Limits.Response == t.Limits.Response)
	note("limits.disk", p.Limits.Disk == t.Limits.Disk)
	note("limits.tabs", p.Limits.Tabs == t.Limits.Tabs)
	note("downloads.max_size", p.Downloads.MaxSize == t.Downloads.MaxSize)
	note("cost.task", p.Cost.Task == t.Cost.Task)
	note("cost.workspace", p.Cost.Workspace == t.Cost.Workspace)
	return keys
}

// capsSpending reports whether the team has a cap or a ledger.
func (t *Team) capsSpending() bool {
	return t.GlobalCap != nil || t.Ledger != "" || min(t.Policy.Cost.Task, t.Policy.Cost.Workspace) != NoCeiling
}
