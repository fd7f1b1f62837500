// Package client is how the manager calls agents.
//
// An agent shares its container with untrusted build code, so every reply is
// bounded in size and time.
package client

import (
	"context"
	"crypto/tls"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/buildermgr/builder-manager/internal/agent/identity"
)

const (
	dialTimeout    = 5 * time.Second
	idleTimeout    = 60 * time.Second
	idlePerAgent   = 16
	maxHeaderBytes = 16 << 10
)

// Agents shares connections to agents. It is safe for concurrent use.
type Agents struct {
	self      identity.Identity
	transport *http.Transport
}

// New makes a pool that presents self to every agent.
func New(self identity.Identity) *Agents {
	p := &Agents{self: self}
	p.transport = &http.Transport{
		DialTLSContext:         p.dial,
		DisableCompression:     true,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConnsPerHost:    idlePerAgent,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	return p
}

// Agent addresses the agent at host:port, which must hold the key with this fingerprint.
func (p *Agents) Agent(address, fingerprint string) *Agent {
	// The transport pools by host. With the pin in the host, a connection is
	// never reused for another pod that was given the same address.
	host := hex.EncodeToString([]byte(address)) + "." + hex.EncodeToString([]byte(strings.TrimSpace(fingerprint)))
	return &Agent{transport: p.transport, address: address, host: host}
}

// CloseIdle closes the connections that no call is using.
func (p *Agents) CloseIdle() { p.transport.CloseIdleConnections() }

func (p *Agents) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	host, _, _ := strings.Cut(hostPort, ":")
	hexAddress, hexFingerprint, _ := strings.Cut(host, ".")
	address, err := hex.DecodeString(hexAddress)
	if err != nil {
		return nil, fmt.Errorf("decoding the agent's address: %w", err)
	}
	fingerprint, err := hex.DecodeString(hexFingerprint)
	if err != nil {
		return nil, fmt.Errorf("decoding the agent's fingerprint: %w", err)
	}
	dialer := tls.Dialer{
		NetDialer: &net.Dialer{
			Timeout:         dialTimeout,
			KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 5 * time.Second, Count: 3},
		},
		Config: p.self.TLS(string(fingerprint)),
	}
	return dialer.DialContext(ctx, network, string(address))
}
