#!/usr/bin/env bash
# Installs and removes the operator without OLM. The Makefile calls it.
set -euo pipefail
cd "$(dirname "$0")/.."
namespace=builder-manager-system
kubectl() { command "${KUBECTL:-kubectl}" "$@"; }

install() {
  kubectl apply --server-side --force-conflicts -f config/crd/bases
  local kind existing
  for kind in environments packages functions; do
    # Never replace one: ours would take Fission's schema away.
    existing=$(kubectl get crd "$kind.fission.io" --ignore-not-found -o name)
    [[ $existing ]] || kubectl create -f "config/fission/$kind.yaml"
  done
  existing=$(kubectl get crd functions.functions.dev --ignore-not-found -o name)
  [[ $existing ]] || kubectl create -k config/functions
  await_established crd {environments,packages,functions}.fission.io functions.functions.dev
  await_established -f config/crd/bases
}

# kubectl fails at once, instead of waiting, on a CRD whose conditions are not written yet.
await_established() {
  local _
  for _ in {1..20}; do
    kubectl wait --for condition=Established --timeout 3s "$@" 2>/dev/null && return
    sleep 1
  done
  kubectl wait --for condition=Established --timeout 1s "$@"
}

uninstall() {
  kubectl delete --ignore-not-found -f config/crd/bases
}

deploy() {
  local image=$1
  [[ $image =~ ^[A-Za-z0-9][A-Za-z0-9._:/@-]*$ ]] || { echo "IMG is not an image reference: $image" >&2; exit 2; }
  kubectl apply --server-side --force-conflicts -f config/namespace/namespace.yaml
  # The image is named twice: for the manager, and in the variable that builders and storage take it from.
  bin/kustomize build config/default | sed -E "s#(image|value): controller\$#\1: $image#" |
    kubectl apply --server-side --force-conflicts -f -
  kubectl rollout status -n $namespace deployment/builder-manager-controller-manager --timeout 5m
}

undeploy() {
  # First, while the manager still has the right to say on the BuilderManager that it stops.
  kubectl delete --ignore-not-found --cascade=foreground -n $namespace deployment/builder-manager-controller-manager
  bin/kustomize build config/default | kubectl delete --ignore-not-found --cascade=foreground -f -
  kubectl delete deployments,services,pods,persistentvolumeclaims --all-namespaces -l buildermgr.dev/environment-uid --wait=false
  release_environments
  kubectl delete deployments,services -n $namespace -l app.kubernetes.io/name=builder-manager,app.kubernetes.io/component=storage
  echo "Archives stay in the volume of namespace $namespace. docs/install.md says how to delete them too."
}

# With the operator gone, its finalizer would keep Environments, and so their namespaces, from being deleted.
release_environments() {
  local finalizer=buildermgr.dev/builder existing held where name index
  existing=$(kubectl get crd environments.fission.io --ignore-not-found -o name)
  [[ $existing ]] || return 0
  held=$(kubectl get environments.fission.io --all-namespaces -o go-template='{{range $env := .items}}
    {{- range $index, $name := .metadata.finalizers}}{{if eq $name "'$finalizer'"}}
      {{- $env.metadata.namespace}} {{$env.metadata.name}} {{$index}}{{"\n"}}
    {{- end}}{{end}}{{end}}')
  while read -r where name index; do
    [[ $name ]] || continue
    kubectl patch environments.fission.io -n "$where" "$name" --type json -p "[
      {\"op\": \"test\", \"path\": \"/metadata/finalizers/$index\", \"value\": \"$finalizer\"},
      {\"op\": \"remove\", \"path\": \"/metadata/finalizers/$index\"}]"
  done <<<"$held"
}

case ${1:-} in
  install | uninstall | deploy | undeploy) "$@" ;;
  *) echo "usage: $0 install | uninstall | deploy IMAGE | undeploy" >&2; exit 2 ;;
esac
