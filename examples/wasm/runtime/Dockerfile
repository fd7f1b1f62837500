FROM golang:1.27 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /wasm-runtime .

FROM scratch
COPY --from=build /wasm-runtime /wasm-runtime
ENTRYPOINT ["/wasm-runtime"]
