package workload

import (
	"slices"
	"strconv"
	"strings"
)

// istioExcludedPorts lists the ports whose incoming connections Istio's sidecar leaves alone.
const istioExcludedPorts = "traffic.sidecar.istio.io/excludeInboundPorts"

// bypassSidecar adds the agent's port to those that the user has excluded. Istio gives a connection to a pod's own address
// none of its TLS, so a strict sidecar would refuse the manager. The agent has mutual TLS of its own.
func bypassSidecar(annotations map[string]string) {
	ports := strings.FieldsFunc(annotations[istioExcludedPorts], func(r rune) bool { return r == ',' || r == ' ' })
	if own := strconv.Itoa(agentPort); !slices.Contains(ports, own) {
		ports = append(ports, own)
	}
	annotations[istioExcludedPorts] = strings.Join(ports, ",")
}
