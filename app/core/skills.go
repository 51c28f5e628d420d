package core

import (
	"bytes"
	"context"
	"encoding/json"

	"gatehouse/app/skills"
	"gatehouse/app/task"
	"gatehouse/app/tools"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// Skills lists a policy's saved skills, and then its built-in ones. A policy that
// cannot be loaded has only the saved.
func (c *Core) Skills(policy string) ([]skills.Skill, error) {
	return skills.Open(c.options.Home, policy).All(c.skillRules(policy))
}

func (c *Core) skillRules(policy string) *policies.Rules {
	if workspace, err := c.files.Workspace(policy); err == nil {
		return workspace.Rules()
	}
	return policies.NewRules(nil, nil)
}

// DeleteSkill removes a saved skill.
func (c *Core) DeleteSkill(policy, name string) error {
	err := skills.Open(c.options.Home, policy).Delete(name)
	if err == nil {
		c.journal.Note("skill_deleted", map[string]string{"workspace": policy, "name": name})
	}
	return err
}

// SkillRun is what came of running a skill.
type SkillRun struct {
	// Task is empty if none began.
	Task string
	// Result is indented JSON.
	Result string
	Logs   []string
}

// RunSkill runs a skill as one task, unless it is no longer the one that the person saw.
func (c *Core) RunSkill(ctx context.Context, policy string, seen skills.Skill, input json.RawMessage) (run SkillRun, err error) {
	now, err := skills.Open(c.options.Home, policy).Find(c.skillRules(policy), seen.Name)
	if err != nil {
		return run, err
	} else if now.Code != seen.Code {
		return run, fault.New(fault.Invalid, "the skill has changed since you opened it, so it was not run. Read it again first")
	}
	connection, err := c.tasks.Connect(task.Options{Policy: policy, OneOff: true, Skill: &now})
	if err != nil {
		return run, err
	}
	defer connection.Close()
	args := map[string]any{"name": seen.Name}
	if input != nil {
		args["input"] = input
	}
	result := connection.Call(ctx, task.Call{Tool: "run_skill", Arguments: tools.Success(args).Value, Client: "gatehouse run"})
	var ended struct{ Task string }
	_ = json.Unmarshal(connection.Call(ctx, task.Call{Tool: tools.TaskEnd}).Value, &ended) // a task that was stopped has ended already
	run.Task = ended.Task

	var returned json.RawMessage
	if returned, run.Logs, err = result.Ran(); result.Error != nil {
		return run, result.Error
	}
	var indented bytes.Buffer
	if run.Result = string(returned); len(returned) <= skills.MaxCode && json.Indent(&indented, returned, "", "  ") == nil {
		run.Result = indented.String()
	}
	return run, err
}
