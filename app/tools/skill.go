package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"gatehouse/app/skills"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
	"gatehouse/sandbox/isolate"
)

var saveSkillTool = handle(newTool(Info{
	Name:  "save_skill",
	Title: "Save a script as a skill",
	Description: "Saves a script that worked, so that later tasks can run it with run_skill or api.call. The code is as for run_script. " +
		"Replacing a skill that this task did not create asks the person.",
	Hints: Hints{Destructive: true, Idempotent: true},
},
	param{"name", text, required, "Letters, digits, - and _."},
	param{"description", text, required, "What it does, and what `input` it takes."},
	param{"code", text, required, "The body of an async function."},
), saveSkill, func(env *Env, args saveArgs) any { return recordScript(env, args.scriptArgs) })

var listSkillsTool = handle(newTool(Info{
	Name:        "list_skills",
	Title:       "List the skills",
	Description: "Lists this workspace's saved skills, and the built-in ones for its services, with the input that each takes. Look here before writing a script anew.",
	Hints:       Hints{ReadOnly: true, Idempotent: true},
}), listSkills, nil)

var runSkillTool = handle(newTool(Info{
	Name:        "run_skill",
	Title:       "Run a skill",
	Description: "Runs a saved or built-in skill under the same policy as run_script, and returns {result, logs}.",
	Hints:       Hints{Destructive: true, OpenWorld: true},
},
	param{"name", text, required, "A name from list_skills."},
	inputParam,
), runSkill, recordScript)

type saveArgs struct {
	scriptArgs
	Description string `json:"description"`
}

func saveSkill(ctx context.Context, env *Env, args saveArgs) Result {
	skill, err := skills.New(args.Name, env.Guard.Mask(args.Description), env.Guard.Mask(args.Code))
	if err != nil {
		return Failure(err)
	}
	if err := env.Isolates.Check(ctx, isolate.Script{Code: skill.Code}, env.scriptLimits()); err != nil {
		return Failure(err)
	}
	skill.Marks = env.Guard.Marks.List()
	var old *skills.Skill
	if found, err := env.Skills.Get(skill.Name); err == nil {
		old = &found
	} else if !fault.Is(err, fault.NotFound) {
		return Failure(err)
	}
	own := old == nil || env.created(*old)
	permit, err := env.Guard.Authorize(ctx, guard.Action{Use: saveUse(skill, old, own)})
	if err != nil {
		return Failure(err)
	}
	err = env.Skills.Save(skill, old)
	permit.Finish(guard.Outcome{Err: err, Size: int64(len(skill.Code)), SHA256: guard.Hash([]byte(skill.Code))})
	if err != nil {
		return Failure(err)
	}
	env.noteSaved(skill, own)
	return Success(map[string]any{"saved": skill.Name, "replaced": old != nil})
}

// saveUse is the action of saving skill over old, which may be nil.
func saveUse(skill skills.Skill, old *skills.Skill, own bool) *guard.Use {
	use := &guard.Use{
		Tool:     "save_skill",
		Summary:  fmt.Sprintf("Save the skill %q", skill.Name),
		Decision: policies.Decision{Verdict: policies.Allow, Rule: "skills", Reason: "it replaces no other task's work", Write: true},
	}
	if !own && (old.Code != skill.Code || old.Description != skill.Description) {
		use.Summary, use.Subject = fmt.Sprintf("Replace the skill %q", skill.Name), skill.Name
		use.Detail = udiff.Unified("saved", "new", old.File(), skill.File())
		use.Decision.Verdict, use.Decision.Reason = policies.Ask, "this task did not create it, and later tasks will run the new code"
	}
	return use
}

// created reports whether this task made the skill, and nobody has changed it since.
func (e *Env) created(skill skills.Skill) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	saved := e.saved[skill.Name]
	return saved.created && saved.hash == guard.Hash([]byte(skill.File()))
}

func (e *Env) noteSaved(skill skills.Skill, created bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.saved == nil {
		e.saved = map[string]savedSkill{}
	}
	e.saved[skill.Name] = savedSkill{guard.Hash([]byte(skill.File())), created}
}

func listSkills(_ context.Context, env *Env, _ struct{}) Result {
	list, err := env.Skills.All(env.Guard.Rules())
	if err != nil {
		return Failure(err)
	}
	for i, skill := range list {
		if slices.ContainsFunc(skill.Marks, func(source policies.Source) bool { return !env.Guard.IsMarked(source) }) {
			list[i].Description = "(withheld: it was saved after private data had been read. Running it counts as reading that data.)"
		}
	}
	return Success(map[string]any{"skills": list})
}

func runSkill(ctx context.Context, env *Env, args scriptArgs) Result {
	script, err := env.loadSkill(args.Name)
	if err != nil {
		return Failure(err)
	}
	script.Input = args.Input
	return env.run(ctx, script)
}

func (e *Env) findSkill(name string) (skills.Skill, error) {
	if e.Skill != nil && e.Skill.Name == name {
		return *e.Skill, nil
	}
	return e.Skills.Find(e.Guard.Rules(), name)
}

// loadSkill reads a skill that is about to run. Its file may change later, so
// the journal keeps the source, once for each version that the task runs.
func (e *Env) loadSkill(name string) (isolate.Script, error) {
	skill, err := e.findSkill(name)
	if err == nil {
		err = e.Guard.Mark(skill.Marks...)
	}
	if err != nil {
		return isolate.Script{}, err
	}
	hash := guard.Hash([]byte(skill.Code))
	if _, recorded := e.recorded.LoadOrStore(name+" "+hash, true); !recorded {
		e.Guard.Recorder.Append("skill", map[string]string{"name": name, "sha256": hash, "code": e.Guard.Mask(skill.Code)})
	}
	return isolate.Script{Name: name, Code: skill.Code}, nil
}
