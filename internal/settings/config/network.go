package config

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"strings"
)

// BuildProxy gives the proxy variables of builds, and each spelling of a password in them, to be masked in their logs.
func (c *Config) BuildProxy() (variables map[string]string, secrets []string) {
	variables = map[string]string{}
	for name, value := range c.ProxyEnv {
		// No URL parser, since tools also take a proxy that has no scheme, or a password that is not escaped.
		scheme, rest, hasScheme := strings.Cut(value, "://")
		if scheme += "://"; !hasScheme {
			scheme, rest = "", value
		}
		at := strings.LastIndex(rest, "@")
		switch variables[name] = value; {
		case at < 0:
		case c.ShareProxyLogin:
			secrets = append(secrets, spellingsOf(rest[:at])...)
		default:
			variables[name] = scheme + rest[at+1:]
		}
	}
	return variables, secrets
}

// spellingsOf gives a login's secret as written, unescaped, and as a verbose client shows its header. A lone user is a token.
func spellingsOf(login string) []string {
	secret := login[strings.Index(login, ":")+1:]
	unescaped := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	return []string{secret, unescaped(secret), base64.StdEncoding.EncodeToString([]byte(unescaped(login)))}
}

// CABundle reads the certificates that builds, Git and registries trust beside the system's. It is nil without any.
func (c *Config) CABundle() ([]byte, error) {
	content, err := os.ReadFile(c.CABundleFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}
