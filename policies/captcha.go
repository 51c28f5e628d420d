package policies

import "sync"

// captchas are the addresses that the well-known CAPTCHA widgets load from and answer to.
var captchas = sync.OnceValue(func() Patterns {
	var list []*pattern
	for _, address := range []string{
		"www.google.com/recaptcha/**", "www.gstatic.com/recaptcha/**", "recaptcha.google.com/recaptcha/**",
		"www.recaptcha.net/recaptcha/**", "recaptcha.net/recaptcha/**", "www.gstatic.cn/recaptcha/**",
		"hcaptcha.com", "*.hcaptcha.com",
		"challenges.cloudflare.com",
		"smartcaptcha.yandexcloud.net", "smartcaptcha.cloud.yandex.ru", "captcha-api.yandex.ru",
		"*.arkoselabs.com", "*.funcaptcha.com",
		"*.geetest.com", "*.geevisit.com",
		"*.captcha-delivery.com", "*.captcha.awswaf.com", "*.captcha-sdk.awswaf.com",
		"api.friendlycaptcha.com", "*.frcapi.com",
	} {
		p, err := parsePattern("GET|POST https://"+address, 0)
		if err != nil {
			panic(err)
		}
		list = append(list, p)
	}
	return newPatterns(list)
})

// IsCaptcha reports whether the URL is in the shipped list of CAPTCHA endpoints.
func IsCaptcha(u *URL) bool {
	t, ok := newTarget(u)
	return ok && captchas().surely("GET", &t) != nil
}
