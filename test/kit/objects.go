package kit

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
)

// CopyScript is the last line of a build script whose output is its source.
const CopyScript = `cp -r "$SRC_PKG" "$DEPLOY_PKG"` + "\n"

// Files maps names to contents.
type Files map[string]string

// Environment builds with the source's own build.sh.
func Environment(namespace, name, image string) *fissionv1.Environment {
	return &fissionv1.Environment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: fissionv1.EnvironmentSpec{
			Version: 3, Runtime: fissionv1.Runtime{Image: image}, Builder: fissionv1.Builder{Image: image, Command: "sh build.sh"},
		},
	}
}

// Package has the files as its literal source.
func Package(env *fissionv1.Environment, name string, files Files) *fissionv1.Package {
	return &fissionv1.Package{
		ObjectMeta: metav1.ObjectMeta{Namespace: env.Namespace, Name: name},
		Spec: fissionv1.PackageSpec{
			Environment: fissionv1.EnvironmentReference{Namespace: env.Namespace, Name: env.Name}, Source: Literal(files),
		},
	}
}

// Function references the Package. It suits the operator's stand-in CRD, not Fission's.
func Function(pkg *fissionv1.Package, name string) *fissionv1.Function {
	return &fissionv1.Function{
		ObjectMeta: metav1.ObjectMeta{Namespace: pkg.Namespace, Name: name},
		Spec: fissionv1.FunctionSpec{Package: fissionv1.FunctionPackage{
			Ref: fissionv1.PackageReference{Namespace: pkg.Namespace, Name: pkg.Name},
		}},
	}
}

// Annotated sets an annotation in memory.
func Annotated[T client.Object](object T, key, value string) T {
	annotations := map[string]string{}
	maps.Copy(annotations, object.GetAnnotations())
	annotations[key] = value
	object.SetAnnotations(annotations)
	return object
}

// Raw is a container or pod spec as an Environment holds it.
func Raw[T corev1.Container | corev1.PodSpec](value T) *runtime.RawExtension {
	GinkgoHelper()
	encoded, err := json.Marshal(value)
	Expect(err).NotTo(HaveOccurred())
	return &runtime.RawExtension{Raw: encoded}
}

// Literal is an archive that holds the files, zipped.
func Literal(files Files) fissionv1.Archive {
	return fissionv1.Archive{Type: "literal", Literal: Zip(files)}
}

// Zip gives the same bytes for the same files.
func Zip(files Files) []byte {
	GinkgoHelper()
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.Create(name)
		Expect(err).NotTo(HaveOccurred())
		Expect(io.WriteString(entry, files[name])).To(Equal(len(files[name])))
	}
	Expect(archive.Close()).To(Succeed())
	return buffer.Bytes()
}

// Unzip reads the regular files of a zip.
func Unzip(content []byte) Files {
	GinkgoHelper()
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	Expect(err).NotTo(HaveOccurred())
	files := Files{}
	for _, file := range archive.File {
		if !file.Mode().IsRegular() {
			continue
		}
		entry, err := file.Open()
		Expect(err).NotTo(HaveOccurred())
		data, err := io.ReadAll(entry)
		Expect(err).NotTo(HaveOccurred())
		files[file.Name] = string(data)
	}
	return files
}

// FilesUnder reads a folder.
func FilesUnder(dir string) Files {
	GinkgoHelper()
	return FilesIn(os.DirFS(dir))
}

// FilesIn reads a file system.
func FilesIn(folder fs.FS) Files {
	GinkgoHelper()
	files := Files{}
	Expect(fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		files[name] = string(content)
		return err
	})).To(Succeed())
	return files
}

// TarGzip packs the files, each with folder before its name.
func TarGzip(folder string, files Files) []byte {
	GinkgoHelper()
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	entries := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		Expect(entries.WriteHeader(&tar.Header{Name: folder + name, Mode: 0o644, Size: int64(len(files[name]))})).To(Succeed())
		Expect(io.WriteString(entries, files[name])).To(Equal(len(files[name])))
	}
	Expect(entries.Close()).To(Succeed())
	Expect(compressed.Close()).To(Succeed())
	return packed.Bytes()
}
