// Package loopback starts real servers on 127.0.0.1, for the tests and the
// benchmark. The product does not use it.
package loopback

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// A Server is a running process that listens on Address.
type Server struct {
	Address string
	Log     string // the file in which it notes each request
	Stop    func()
}

// Find returns the path of a program, which may be a daemon outside PATH.
func Find(name string) (string, error) {
	if path, err := exec.LookPath("/usr/sbin/" + name); err == nil {
		return path, nil
	}
	return exec.LookPath(name)
}

// start runs the command that args gives for a free port, and waits until it listens.
func start(log string, args func(port string) ([]string, error)) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()
	command, err := args(strconv.Itoa(address.Port))
	if err != nil {
		return nil, err
	}
	program, err := Find(command[0])
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, program, command[1:]...)
	cmd.Stderr, cmd.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, err
	}
	s := &Server{Address: address.String(), Log: log, Stop: func() {
		cancel()
		_ = cmd.Wait() // it was killed
	}}
	for range 1000 {
		if conn, err := net.Dial("tcp", s.Address); err == nil {
			return s, conn.Close()
		}
		time.Sleep(20 * time.Millisecond)
	}
	s.Stop()
	return nil, fmt.Errorf("%s did not start to listen", command[0])
}

// Nginx starts a cache server that keeps its files in dir/files, and wants the bearer token.
func Nginx(dir, token string) (*Server, error) {
	return start(filepath.Join(dir, "access.log"), func(port string) ([]string, error) {
		config := fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; events {}
http {
	access_log access.log;
	client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	server {
		listen 127.0.0.1:%s;
		root files;
		dav_methods PUT;
		create_full_put_path on;
		client_max_body_size 256m;
		if ($http_authorization != "Bearer %s") { return 401; }
	}
}
`, port, token)
		file := filepath.Join(dir, "nginx.conf")
		return []string{"nginx", "-p", dir, "-e", "error.log", "-c", file}, os.WriteFile(file, []byte(config), 0o600)
	})
}

// Distccd starts a compile server with its log in dir. Started by root it runs as
// another user, who must be able to write there.
func Distccd(dir string) (*Server, error) {
	log := filepath.Join(dir, "distccd.log")
	return start(log, func(port string) ([]string, error) {
		return []string{
			"distccd", "--daemon", "--no-detach", "--listen", "127.0.0.1", "--allow", "127.0.0.1", "--port", port,
			"--enable-tcp-insecure", // or it would run only the compilers in its own list, and by name
			"--log-file", log, "--log-level", "info",
		}, nil
	})
}
