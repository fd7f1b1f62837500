package controllers_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/buildermgr/builder-manager/controllers"
)

var _ = It("A Waker keeps the wake-ups from before its controller's start", func(ctx context.Context) {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[ctrl.Request]())
	DeferCleanup(queue.ShutDown)
	waker, key := &controllers.Waker{}, types.NamespacedName{Namespace: namespace, Name: "deleted"}
	waker.Wake(key)
	Expect(waker.Start(ctx, queue)).To(Succeed())
	Expect(queue.Len()).To(Equal(1))
	request, _ := queue.Get()
	Expect(request.NamespacedName).To(Equal(key))
})
