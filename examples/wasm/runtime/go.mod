module example.com/wasm-runtime

go 1.27

require github.com/tetratelabs/wazero v1.12.0

require golang.org/x/sys v0.51.0 // indirect
