package archive

import (
	"context"
	"io"
	"os"
	"path"

	"github.com/buildermgr/builder-manager/internal/artifact"
)

// writeArtifact writes the zip of items, with the manifest that the options ask for.
func writeArtifact(ctx context.Context, root *os.Root, items []item, w io.Writer, o PackOptions) error {
	if o.CreateManifest == nil {
		return writeZip(ctx, root, items, "", w)
	}
	directories := &directoryCache{root: root}
	defer directories.close()
	var files []artifact.File
	for _, it := range items {
		if it.source != "" {
			open := func() (artifact.FileReader, error) { return openItem(directories, it) }
			files = append(files, artifact.File{Name: it.name, Size: it.size, Open: open})
		}
	}
	manifest, err := o.CreateManifest(ctx, files)
	if err != nil {
		return err
	}
	comment, err := manifest.FormatComment()
	if err != nil {
		return err
	}
	return writeZip(ctx, root, items, comment, w)
}

func openItem(directories *directoryCache, it item) (*os.File, error) {
	directory, err := directories.open(path.Dir(it.source))
	if err != nil {
		return nil, outputFault(it.name, err)
	}
	return it.open(directory)
}
