package integration_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = It("has the plugin take the one Environment that fits a folder", Label("plugin"), func(ctx context.Context) {
	useDefaultManager(ctx)
	t := newTenant(ctx)
	user, folder := t.newEditor(ctx), writeFolder("fitting", kit.Files{"hello.py": "print(1)"})
	add := func(name, image string) {
		env := kit.Environment(t.namespace, name, image)
		env.Spec.Builder.Command = ""
		cluster.MustCreate(ctx, env)
	}
	add("web", "example.com/node:22")
	Expect(user.says(ctx, 2, "build", folder)).To(ContainSubstring("kubectl buildermgr init"))
	add("data", "example.com/python:3.13")
	Expect(user.says(ctx, 0, "build", folder)).To(ContainSubstring("Using Environment data."))
	add("python-old", "example.com/ours:1")
	Expect(user.says(ctx, 2, "build", folder, "--name", "other")).To(ContainSubstring("several Environments fit, data, python-old"))
})
