apiVersion: fission.io/v1
kind: Environment
metadata:
  name: wasm
spec:
  version: 3
  poolsize: 1
  runtime:
    # Built from runtime/Dockerfile.
    image: registry.example.com/you/wasm-runtime
  builder:
    image: docker.io/library/golang:1.27-alpine
    container:
      name: builder
      # With these, the recipe for Go writes main.wasm.
      env:
        - {name: GOOS, value: wasip1}
        - {name: GOARCH, value: wasm}
