package oci

import (
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("A login", func(ctx context.Context, key, repository string, used bool) {
	repo, err := name.NewRepository(repository)
	Expect(err).NotTo(HaveOccurred())
	login, err := Access{DockerConfigs: [][]byte{fmt.Appendf(nil, `{"auths":{%q:{"username":"u","password":"p"}}}`, key)}}.login(ctx, repo)
	Expect(err).NotTo(HaveOccurred())
	found := login.Password == "p"
	Expect(found).To(Equal(used))
},
	EntryDescription("for %q is used for %s: %t"),
	Entry(nil, "reg.example", "reg.example/app", true),
	Entry(nil, " https://Reg.Example/ ", "reg.example/app", true),
	Entry(nil, "http://reg.example/v2/", "reg.example/app", true),
	Entry(nil, "reg.example/v1", "reg.example/app", true),
	Entry(nil, "reg.example/team/", "reg.example/team/app", true),
	Entry(nil, "reg.example/team", "reg.example/other/app", false),
	Entry(nil, "reg.example/v1beta", "reg.example/beta", false),
	Entry(nil, "reg.example", "reg.example:5000/app", false),
	Entry(nil, "reg.example:5000", "reg.example/app", false),
	Entry(nil, "reg.example", "reg.example.other.example/app", false),
	Entry(nil, "*.reg.example", "eu.reg.example/app", true),
	Entry(nil, "*.reg.example", "a.eu.reg.example/app", false),
	Entry(nil, "*.reg.example", "reg.example/app", false),
	Entry(nil, "[fd12::1]:5000", "[fd12::1]:5000/app", true),
	Entry(nil, "https://index.docker.io/v1/", "busybox", true),
	Entry(nil, "docker.io", "team/app", true),
	Entry(nil, "registry-1.docker.io", "docker.io/team/app", true),
	Entry(nil, "docker.io/team", "team/app", true),
	Entry(nil, "docker.io", "reg.example/app", false),
	Entry(nil, "", "busybox", false),
)
