package connect

import (
	"context"
	"errors"
	"strings"

	"gatehouse/app/budget"
	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/vault"
)

// ModelChoice is the built-in agent's model, as a person types it.
type ModelChoice struct {
	Provider, Name, BaseURL string
	Input, Output           string // dollars a million tokens; both empty for the built-in price
	Key                     string // empty to keep the stored one
}

// ChoiceOf returns what would be typed for a model.
func ChoiceOf(model policies.Model) ModelChoice {
	model = model.WithDefaults()
	choice := ModelChoice{Provider: model.Provider, Name: model.Name, BaseURL: model.BaseURL}
	if price := model.Price; price != nil {
		choice.Input, choice.Output = strings.TrimPrefix(price.Input.String(), "$"), strings.TrimPrefix(price.Output.String(), "$")
	}
	return choice
}

// Model returns the model that is meant, or says what is wrong with the choice.
func (c ModelChoice) Model() (policies.Model, error) {
	model := policies.Model{Provider: c.Provider, Name: strings.TrimSpace(c.Name), BaseURL: strings.TrimSpace(c.BaseURL)}
	if _, err := policies.ParseURL(model.BaseURL); err != nil && model.BaseURL != "" {
		return model, errors.New(say.Text("The address must look like https://api.example.com."))
	}
	if model.Name == "" {
		return model, errors.New(say.Text("Give the model's name."))
	}
	if strings.TrimSpace(c.Input+c.Output) == "" {
		if _, err := budget.PriceOf(model); err != nil {
			return model, errors.New(say.Text("Gatehouse knows no price for this model, so it could not hold it to your caps. Give both prices: 0 for a local model."))
		}
		return model, nil
	}
	model.Price = &policies.ModelPrice{}
	if errors.Join(readDollars(c.Input, &model.Price.Input), readDollars(c.Output, &model.Price.Output)) != nil {
		return model, errors.New(say.Text("Give both prices as numbers of dollars, such as 3.00."))
	}
	return model, nil
}

func readDollars(text string, amount *policies.Money) error {
	text = strings.ReplaceAll(strings.Trim(text, "$ "), ",", ".")
	if strings.Trim(text, "0123456789.") != "" {
		return errors.New("not an amount")
	}
	return amount.UnmarshalJSON([]byte(text))
}

// SetModel changes the settings, by edit, from the present model to the chosen one, and stores its key.
func (a *Accounts) SetModel(ctx context.Context, present policies.Model, choice ModelChoice, edit func(...policies.Setting) error) error {
	model, err := choice.Model()
	if err != nil {
		return err
	}
	if present = present.WithDefaults(); present.Origin() != model.Origin() {
		if err := a.tieKey(ctx, present.KeyService(), strings.TrimSpace(choice.Key) != ""); err != nil {
			return err
		}
	}
	if err := edit(modelChanges(present, model)...); err != nil || strings.TrimSpace(choice.Key) == "" {
		return err
	}
	_, err = a.Connect(ctx, Request{Service: model.KeyService(), Secrets: map[string]string{"key": choice.Key}})
	return err
}

// tieKey keeps a key that was stored before the settings named a server from following them to another.
// One that cannot be read now may be readable later, so it stands in the way unless it is being replaced.
func (a *Accounts) tieKey(ctx context.Context, service *policies.Service, replaced bool) error {
	a.stored.Forget(service.Name)
	standing, err := a.stored.Standing(ctx, service)
	if errors.Is(err, vault.ErrLocked) || err != nil && !replaced && !errors.Is(err, vault.ErrNoKeychain) {
		return err
	} else if !standing.Stored || len(standing.Origins) > 0 {
		return ctx.Err()
	}
	header, _, _, err := a.stored.Credential(ctx, service)
	if err != nil {
		return err
	}
	return a.stored.Connect(ctx, service, map[string]string{"key": header.Get(policies.ModelKeyHeader)})
}

func modelChanges(from, to policies.Model) []policies.Setting {
	set := func(key string, value any) policies.Setting {
		return policies.Setting{Table: "model", Key: key, Value: value}
	}
	changes := []policies.Setting{set("provider", to.Provider), set("name", to.Name)}
	if to.BaseURL == "" {
		changes = append(changes, set("base_url", nil))
	} else {
		changes = append(changes, set("base_url", to.BaseURL))
	}
	if from.Provider != to.Provider || from.BaseURL != to.BaseURL {
		changes = append(changes, set("api", nil))
	}
	switch old, price := from.Price, to.Price; {
	case price == nil:
		changes = append(changes, set("price", nil))
	case old == nil || old.Input != price.Input || old.Output != price.Output: // otherwise its cache prices stay
		changes = append(changes, set("price", nil),
			policies.Setting{Table: "model.price", Key: "input", Value: price.Input},
			policies.Setting{Table: "model.price", Key: "output", Value: price.Output})
	}
	return changes
}
