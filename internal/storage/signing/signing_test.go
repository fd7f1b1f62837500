package signing

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var (
	master   = []byte("0123456789abcdefghijklmnopqrstuv")
	signedAt = time.Unix(1786000045, 0)
)

func signed(secret []byte, service, namespace string) *http.Request {
	key, err := DeriveKey(secret, service, namespace)
	Expect(err).NotTo(HaveOccurred())
	req := httptest.NewRequestWithContext(context.Background(), http.MethodGet, "/v1/archive?id=%2Fa", nil)
	key.Sign(req, NoBody(), signedAt)
	return req
}

func verify(req *http.Request, masters ...[]byte) (string, error) {
	claim, err := ReadClaim(req, signedAt)
	if err != nil {
		return "", err
	}
	return claim.Verify(masters, StorageService, NoBody())
}

var _ = DescribeTable("known signatures",
	func(ctx SpecContext, service, namespace, method, uri, body, wantKey, wantSignature string) {
		key, err := DeriveKey(master, service, namespace)
		Expect(err).NotTo(HaveOccurred())
		Expect(hex.EncodeToString(key.secret)).To(Equal(wantKey))

		req := httptest.NewRequestWithContext(ctx, method, uri, nil)
		key.Sign(req, sha256.Sum256([]byte(body)), signedAt)
		Expect(req.Header.Get("X-Fission-Auth-Signature")).To(Equal(wantSignature))
		Expect(req.Header.Get("X-Fission-Auth-Timestamp")).To(Equal("1786000045"))
		Expect(req.Header.Get("X-Fission-Auth-Namespace")).To(Equal(namespace))
	},
	Entry("download", "storagesvc", "", "GET", "/v1/archive?id=%2Ffission%2Ffission-functions%2Fabc", "",
		"d61509eab7c0317fece731ac12a9efbe657aed06576b39ffdea3f117fc15fb59", "4dad2777e9b392235cb271df45bb3c503d30f48b90b4a0e0eb40ab1f7366e838"),
	Entry("a namespace's upload", "storagesvc", "team-a", "POST", "/v1/archive", "hello",
		"9a70a04620e1624ea532e54a8e13b0493e008e4ed781e5df54c5a8ed16e098f8", "f152b4ce1017050ff7cb393a16ae85abf7fb2890003037836debdf9b14265f43"),
	Entry("another service", "builder", "", "POST", "/", `{"srcPkgFilename":"p-abc123","command":"build"}`,
		"3125d792031faf875cbe8aa5d22950e5ab57304f4a85f0ad7d013d0d6b606834", "a246bf840cd344101d78c01988765fff7f3ae68c397f0ecc75facc9e8261b97c"),
)

var _ = Describe("verifying", func() {
	It("takes the scope from the key, not from the header", func() {
		Expect(verify(signed(master, StorageService, "team-a"), master)).To(Equal("team-a"))
		req := signed(master, StorageService, "")
		req.Header.Set(HeaderNamespace, "team-a")
		Expect(verify(req, master)).To(BeEmpty())
	})

	It("refuses the keys of another service, another master and an empty master", func() {
		for _, req := range []*http.Request{
			signed(master, "builder", ""), signed([]byte("other"), StorageService, ""), signed(nil, StorageService, ""),
		} {
			_, err := verify(req, master, nil)
			Expect(err).To(MatchError(ErrMismatch))
		}
	})

	DescribeTable("refuses a changed request", func(change func(*http.Request), want error) {
		req := signed(master, StorageService, "team-a")
		change(req)
		_, err := verify(req, master)
		Expect(err).To(MatchError(want))
	},
		Entry("method", func(r *http.Request) { r.Method = http.MethodDelete }, ErrMismatch),
		Entry("query", func(r *http.Request) { r.URL.RawQuery = "id=%2Fb" }, ErrMismatch),
		Entry("namespace", func(r *http.Request) { r.Header.Set(HeaderNamespace, "team-b") }, ErrMismatch),
		Entry("no namespace", func(r *http.Request) { r.Header.Del(HeaderNamespace) }, ErrMismatch),
		Entry("no signature", func(r *http.Request) { r.Header.Del(HeaderSignature) }, ErrUnsigned),
		Entry("no time", func(r *http.Request) { r.Header.Del(HeaderTimestamp) }, ErrUnsigned),
		Entry("extreme time", func(r *http.Request) { r.Header.Set(HeaderTimestamp, strconv.FormatInt(math.MinInt64, 10)) }, ErrSkew),
	)

	It("allows the clocks to differ by a minute and no more", func() {
		for _, direction := range []time.Duration{time.Second, -time.Second} {
			_, err := ReadClaim(signed(master, StorageService, ""), signedAt.Add(60*direction))
			Expect(err).NotTo(HaveOccurred())
			_, err = ReadClaim(signed(master, StorageService, ""), signedAt.Add(61*direction))
			Expect(err).To(MatchError(ErrSkew))
		}
	})
})
