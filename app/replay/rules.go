package replay

import (
	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/internal/textfile"
	"gatehouse/policies"
)

// LoadRules reads a policy from any file, with the home's services and under its team.
func LoadRules(h home.Home, path string) (*policies.Rules, error) {
	data, err := textfile.Read(path, policies.MaxFileSize)
	if err != nil {
		return nil, err
	}
	policy, err := policies.ParsePolicy(path, data)
	if err != nil {
		return nil, err
	}
	services, err := config.LoadServices(h)
	for name := range policy.Services {
		if err != nil && services[name] == nil {
			return nil, err
		}
	}
	return config.UnderTeam(h, policies.NewRules(policy, services)), nil
}
