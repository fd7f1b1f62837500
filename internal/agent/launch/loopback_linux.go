package launch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// startOnLoopback starts cmd so that it and its descendants bind port only on the loopback interface.
//
// Fission's runtimes bind the wildcard address, and have no option for another. A seccomp filter, which needs no privilege,
// suspends each bind(2) while this process rewrites the address. The filter is no sandbox for the function's own code.
func startOnLoopback(cmd *exec.Cmd, port uint16) error {
	rewriter := &bindRewriter{port: port, ipv6Loopback: selectIPv6Loopback()}
	started := make(chan error)
	go func() {
		// The filter applies to this thread and its child processes. The thread stays locked, so no other goroutine runs on it.
		runtime.LockOSThread()
		listener, err := installBindFilter()
		if err != nil {
			rewriter.logFailure(err)
		} else {
			go rewriter.serve(listener)
		}
		started <- cmd.Start()
	}()
	return <-started
}

// selectIPv6Loopback returns ::1 if the pod has that address. Otherwise a dual-stack socket can still bind the IPv4 loopback address.
func selectIPv6Loopback() netip.Addr {
	mapped := netip.MustParseAddr("::ffff:127.0.0.1")
	socket, err := unix.Socket(unix.AF_INET6, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return mapped
	}
	defer func() { _ = unix.Close(socket) }()
	err = unix.Bind(socket, &unix.SockaddrInet6{Addr: netip.IPv6Loopback().As16()})
	if err != nil {
		return mapped
	}
	return netip.IPv6Loopback()
}

// installBindFilter returns the file descriptor that receives a notification for each bind(2) of the calling thread.
func installBindFilter() (listener uintptr, err error) {
	err = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	if err != nil {
		return 0, fmt.Errorf("setting no_new_privs: %w", err)
	}
	filter := [...]unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // offset 0 is the system call number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_BIND, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// TSYNC_ESRCH has no effect without TSYNC. It makes kernels before 5.7 reject the filter, among them those that cannot resume a call.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(program)))
	if errno != 0 {
		return 0, fmt.Errorf("installing the seccomp filter: %w", errno)
	}
	return listener, nil
}

// seccompNotification is the kernel's struct seccomp_notif.
type seccompNotification struct {
	id       uint64
	threadID uint32
	_        [20]byte // flags, system call number, architecture and instruction pointer
	args     [6]uint64
}

// seccompResponse is the kernel's struct seccomp_notif_resp.
type seccompResponse struct {
	id    uint64
	_     [12]byte // return value and errno
	flags uint32
}

// bindRewriter replaces the address of each bind(2) to port with a loopback address.
type bindRewriter struct {
	port         uint16
	ipv6Loopback netip.Addr
	logOnce      sync.Once
}

func (r *bindRewriter) logFailure(err error) {
	r.logOnce.Do(func() {
		fmt.Fprintf(os.Stderr, "agent: cannot restrict port %d to the loopback interface, so it needs a NetworkPolicy: %v\n", r.port, err)
	})
}

// serve handles notifications until no process has the filter.
func (r *bindRewriter) serve(listener uintptr) {
	defer func() { _ = unix.Close(int(listener)) }()
	for waitForNotification(listener) {
		var call seccompNotification
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call)))
		if errno == unix.EINTR || errno == unix.ENOENT { // a signal has interrupted this call or the bind
			continue
		}
		if errno != 0 {
			fmt.Fprintln(os.Stderr, "agent: receiving a seccomp notification:", errno)
			return
		}
		err := r.rewriteAddress(call)
		if err != nil {
			r.logFailure(err)
		}
		response := seccompResponse{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		// This fails only if the caller no longer waits for the response.
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&response)))
	}
}

func waitForNotification(listener uintptr) bool {
	for {
		polled := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		_, err := unix.Poll(polled, -1)
		if !errors.Is(err, unix.EINTR) {
			return polled[0].Revents&unix.POLLIN != 0
		}
	}
}

// rewriteAddress edits the sockaddr of a suspended bind(2) in the caller's memory.
func (r *bindRewriter) rewriteAddress(call seccompNotification) error {
	const portOffset, ipv4Offset, ipv6Offset = 2, 4, 8
	pointer, length := call.args[1], uint32(call.args[2])
	if length < unix.SizeofSockaddrInet4 || pointer > math.MaxInt64 {
		return nil
	}
	memory, err := os.OpenFile(fmt.Sprintf("/proc/%d/mem", call.threadID), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { _ = memory.Close() }()
	sockaddr := make([]byte, min(length, unix.SizeofSockaddrInet6))
	_, err = memory.ReadAt(sockaddr, int64(pointer))
	if err != nil {
		return err
	}
	if binary.BigEndian.Uint16(sockaddr[portOffset:]) != r.port {
		return nil
	}
	offset, loopback := ipv4Offset, netip.MustParseAddr("127.0.0.1")
	family := binary.NativeEndian.Uint16(sockaddr)
	if family == unix.AF_INET6 && len(sockaddr) == unix.SizeofSockaddrInet6 {
		offset, loopback = ipv6Offset, r.ipv6Loopback
	} else if family != unix.AF_INET {
		return nil
	}
	requested, _ := netip.AddrFromSlice(sockaddr[offset : offset+loopback.BitLen()/8])
	if requested.IsLoopback() {
		return nil
	}
	_, err = memory.WriteAt(loopback.AsSlice(), int64(pointer)+int64(offset))
	return err
}
