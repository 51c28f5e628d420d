package policies

import (
	"maps"
	"slices"
)

// NarrowedBy returns rules that allow only what both r and an edit of it allow. They
// stand in while the edit waits for the person, so that what it takes away is gone at once.
func (r *Rules) NarrowedBy(edit *Rules) *Rules {
	if r.Team != nil {
		return r.local.NarrowedBy(edit).Under(r.Team)
	}
	edit = edit.Local()
	p, other := r.Policy.lowered(edit.Policy), edit.Policy
	p.Tools.Deny = slices.Concat(p.Tools.Deny, without(other.Tools.Deny, p.Tools.Deny))
	p.Network.Unlisted = min(p.Network.Unlisted, other.Network.Unlisted)
	p.Downloads.Types = common(p.Downloads.Types, other.Downloads.Types)
	p.Files = p.Files.inBothPlaces(other.Files)
	p.Logins, p.Programs, p.Services = inBoth(p.Logins, other.Logins), inBoth(p.Programs, other.Programs), inBoth(p.Services, other.Services)
	for name, access := range p.Services {
		access.Private = access.Private || other.Services[name].Private
		if len(access.Types) == 0 {
			access.Types = other.Services[name].Types
		}
		p.Services[name] = access
	}
	return &Rules{Policy: p, Services: r.Services, approved: r, pending: edit}
}

// lowered returns a copy with the lower of each limit and cap, and the stricter verdict on each tool's action.
func (p Policy) lowered(other *Policy) *Policy {
	a, b := p.Limits, other.Limits
	p.Limits = Limits{
		Time: min(a.Time, b.Time), Idle: min(a.Idle, b.Idle), ScriptTime: min(a.ScriptTime, b.ScriptTime),
		Memory: min(a.Memory, b.Memory), BytesIn: min(a.BytesIn, b.BytesIn), BytesOut: min(a.BytesOut, b.BytesOut),
		Response: min(a.Response, b.Response), Disk: min(a.Disk, b.Disk), Requests: min(a.Requests, b.Requests), Tabs: min(a.Tabs, b.Tabs),
	}
	p.Cost = Cost{Task: min(p.Cost.Task, other.Cost.Task), Workspace: min(p.Cost.Workspace, other.Cost.Workspace)}
	p.Browser.Evaluate = min(p.Browser.Evaluate, other.Browser.Evaluate)
	p.Browser.Uploads = min(p.Browser.Uploads, other.Browser.Uploads)
	p.Files.Export = min(p.Files.Export, other.Files.Export)
	p.Downloads.MaxSize = min(p.Downloads.MaxSize, other.Downloads.MaxSize)
	return &p
}

// inBothPlaces gives up a folder that an edit has left, and does not yet take the one that it names.
// Even one that is spelt as a part of the first may be a link to anywhere.
func (f Files) inBothPlaces(other Files) Files {
	if f.ExportTo != other.ExportTo || f.NamesExportTo != other.NamesExportTo {
		f.Export = min(f.Export, Ask)
	}
	if f.Input != other.Input {
		f.Input = ""
	}
	return f
}

// NarrowedBy is Rules.NarrowedBy for the settings.
func (s *Settings) NarrowedBy(edit *Settings) *Settings {
	both := *s
	both.AskTimeout, both.PendingAfter = min(s.AskTimeout, edit.AskTimeout), min(s.PendingAfter, edit.PendingAfter)
	both.GlobalCap = min(s.GlobalCap, edit.GlobalCap)
	if edit.FleetCap != nil && (s.FleetCap == nil || *edit.FleetCap < *s.FleetCap) {
		both.FleetCap = edit.FleetCap
	}
	return &both
}

func stricter(d, other Decision) Decision {
	if other.Verdict < d.Verdict {
		d, other = other, d
	}
	d.Write, d.OnceOnly, d.Internal = d.Write || other.Write, d.OnceOnly || other.OnceOnly, d.Internal && other.Internal
	return d
}

func without(items, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(unwanted, item) })
}

func common(items, others []string) []string { return without(items, without(items, others)) }

// inBoth returns the entries of kept whose names other has too.
func inBoth[V any](kept, other map[string]V) map[string]V {
	kept = maps.Clone(kept)
	maps.DeleteFunc(kept, func(name string, _ V) bool {
		_, named := other[name]
		return !named
	})
	return kept
}
