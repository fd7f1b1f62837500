# `make image-push` makes the same image with no container engine; a test in hack/image compares the two.
FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ENV CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH
RUN go build -trimpath -buildvcs=false -ldflags='-s -w' -o /out/manager . && \
    go build -trimpath -buildvcs=false -ldflags='-s -w' -o /out/agent ./cmd/agent

FROM scratch
COPY --from=build /out/manager /manager
COPY --from=build /out/agent /agent
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY LICENSE /licenses/LICENSE
USER 65532:65532
ENTRYPOINT ["/manager"]
