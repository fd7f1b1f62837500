package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
)

type sshSession struct {
	address URL
	hangUp  func()
	stdin   io.Writer
	stdout  io.Reader
	// stderr gives the start of what the server printed, once it has finished.
	stderr    chan string
	requested bool
}

func (c *Client) connectSSH(ctx context.Context, remote Remote) (session, error) {
	return c.runOverSSH(ctx, remote, service, "")
}

// runOverSSH runs a program of the server with the repository as its first argument.
func (c *Client) runOverSSH(ctx context.Context, remote Remote, program, moreArguments string) (*sshSession, error) {
	config, err := sshConfig(remote)
	if err != nil {
		return nil, err
	}
	connection, err := c.Hosts.DialContext(ctx, "tcp", remote.URL.HostPort())
	if err != nil {
		return nil, connectionError(ctx, remote.URL, err)
	}
	stop := context.AfterFunc(ctx, func() { _ = connection.Close() })
	s := &sshSession{address: remote.URL, stderr: make(chan string, 1), hangUp: func() {
		stop()
		_ = connection.Close()
	}}
	if err := s.start(connection, config, program, moreArguments); err != nil {
		s.hangUp()
		return nil, handshakeError(ctx, remote.URL, err)
	}
	return s, nil
}

func handshakeError(ctx context.Context, address URL, err error) error {
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		if mismatch.What == "host key" {
			return cause.Errorf(v1alpha1.HostKeyMismatchReason, "%s has no host key of a type that known_hosts lists for it: %v", address.Host, err)
		}
		return unsupported(address, err.Error())
	}
	if strings.Contains(err.Error(), "unable to authenticate") {
		return cause.Errorf(v1alpha1.AuthenticationFailedReason,
			"%s refused the SSH key for user %q. Add its public key to the repository or the account.", address.Host, address.sshUser())
	}
	return connectionError(ctx, address, err)
}

func sshConfig(remote Remote) (*ssh.ClientConfig, error) {
	address, credentials := remote.URL, &remote.Credentials
	if credentials.identity == "" || !credentials.hosts.Lists(address) {
		return nil, cause.Errorf(v1alpha1.SecretNotUsableReason, "%s needs an SSH key: authSecretRef must name a Secret "+
			"with the key identity, whose annotation %s lists %s.", address, v1alpha1.GitHostsAnnotation, address.Host)
	}
	signer, err := credentials.signer()
	if err != nil {
		return nil, err
	}
	known, err := readKnownHosts(credentials.knownHosts)
	if err != nil {
		return nil, err
	}
	return &ssh.ClientConfig{
		User: address.sshUser(), Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)},
		HostKeyAlgorithms: known.HostKeyAlgorithms(address.HostPort()),
		HostKeyCallback: func(host string, peer net.Addr, key ssh.PublicKey) error {
			switch err := known.HostKeyCallback()(host, peer, key); {
			case err == nil, knownhosts.IsHostUnknown(err) && remote.AcceptUnknownHostKey:
				return nil
			case knownhosts.IsHostUnknown(err):
				return cause.Errorf(v1alpha1.HostKeyUnknownReason, "The Secret's known_hosts does not list %s, which shows the key %s. "+
					"If that is the right one, add the output of: ssh-keyscan -p %s %s",
					knownhosts.Normalize(host), ssh.FingerprintSHA256(key), address.Port, address.Host)
			}
			return cause.Errorf(v1alpha1.HostKeyMismatchReason, "%s shows the key %s, which the Secret's known_hosts does not accept for it. "+
				"Either the server's key was changed, or this is another server.", knownhosts.Normalize(host), ssh.FingerprintSHA256(key))
		},
	}, nil
}

// readKnownHosts goes through a file, since the library reads nothing else.
func readKnownHosts(content string) (*knownhosts.HostKeyDB, error) {
	file, err := os.CreateTemp("", "known-hosts-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	known, err := knownhosts.NewDB(file.Name())
	if err != nil {
		return nil, unusable("has a known_hosts that cannot be read: " + strings.ReplaceAll(err.Error(), file.Name()+":", "line "))
	}
	return known, nil
}

func (s *sshSession) start(connection net.Conn, config *ssh.ClientConfig, program, moreArguments string) error {
	secured, channels, requests, err := ssh.NewClientConn(connection, s.address.HostPort(), config)
	if err != nil {
		return err
	}
	command, err := ssh.NewClient(secured, channels, requests).NewSession()
	if err != nil {
		return err
	}
	stdin, stdinErr := command.StdinPipe()
	stdout, stdoutErr := command.StdoutPipe()
	stderr, stderrErr := command.StderrPipe()
	if err := errors.Join(stdinErr, stdoutErr, stderrErr); err != nil {
		return err
	}
	s.stdin, s.stdout = stdin, stdout
	go func() {
		const mostKept = 1 << 10
		text, _ := io.ReadAll(io.LimitReader(stderr, mostKept))
		_, _ = io.Copy(io.Discard, stderr)
		s.stderr <- strings.Join(strings.Fields(string(text)), " ")
	}()
	// The server gives this line to a shell, or splits it as one would.
	repository := s.address.Path
	if strings.HasPrefix(repository, "/~") {
		repository = repository[1:]
	}
	quoted := strings.NewReplacer(`'`, `'\''`, `!`, `'\!'`).Replace(repository)
	return command.Start(strings.TrimSpace(fmt.Sprintf("%s '%s' %s", program, quoted, moreArguments)))
}

func (s *sshSession) advertisement(context.Context) (io.Reader, error) { return s.stdout, nil }

func (s *sshSession) request(_ context.Context, body []byte) (io.Reader, error) {
	s.requested = true
	_, err := s.stdin.Write(body)
	return s.stdout, err
}

func (s *sshSession) explain(ctx context.Context, err error) error {
	var said string
	select {
	case said = <-s.stderr:
	case <-time.After(10 * time.Second):
	}
	switch {
	case !s.requested && said != "": // first, since Gitea prints a refusal on both streams
		return refusedBy(s.address, said)
	case !s.requested && errors.Is(err, pktline.ErrInvalidPktLen):
		return unsupported(s.address, "the server's answer is not in Git's protocol. A login script that prints text has this effect")
	case said == "":
		return connectionError(ctx, s.address, err)
	}
	return connectionError(ctx, s.address, fmt.Errorf("%w; the server said %.300q", err, said))
}

func (s *sshSession) close() {
	if !s.requested {
		// Without this the server logs an error. The timer ends a write to a server that does not read.
		defer time.AfterFunc(time.Second, s.hangUp).Stop()
		_, _ = s.stdin.Write(pktline.FlushPkt)
	}
	s.hangUp()
}
